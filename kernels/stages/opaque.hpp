// An alpha plane of ones, for an image that has none but is mixed with one that has.
#pragma once

#include "lib/filter.hpp"

namespace kernels {

struct Opaque {
  PIXEL_FN auto operator()(const auto& in) const { return grey(filled_like(in[0], 1)); }
};

}  // namespace kernels
