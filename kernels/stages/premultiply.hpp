// Weights colour by alpha, before a blur or a resampler.
#pragma once

#include "lib/filter.hpp"

namespace kernels {

struct Premultiply {
  PIXEL_FN auto operator()(const auto& colour, const auto& alpha) const { return colour * alpha; }
};

}  // namespace kernels
