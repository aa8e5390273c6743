// The sum of two images.
#pragma once

#include "lib/filter.hpp"

namespace kernels {

struct Add {
  PIXEL_FN auto operator()(const auto& a, const auto& b) const { return a + b; }
};

}  // namespace kernels
