// Undoes Premultiply. Where nothing is visible there is no colour to recover, and the result is black.
#pragma once

#include "lib/filter.hpp"

namespace kernels {

struct Unpremultiply {
  PIXEL_FN auto operator()(const auto& colour, const auto& alpha) const {
    return colour * select(abs(alpha[0]) > 1e-12F, reciprocal(alpha[0]), 0.0F);
  }
};

}  // namespace kernels
