// How far two images are apart: the verdict on fused against staged.
#pragma once

#include <cstdint>

#include "core/image.hpp"

namespace fuselab {

struct Difference {
  int64_t differing_pixels = 0;  // Pixels in which any sample's bits differ. Any NaN equals any other.
  float max_abs = 0;             // Infinite where only one side is NaN.

  [[nodiscard]] bool identical() const { return differing_pixels == 0; }
};

// The images must agree in size and layout.
Difference difference(const Image& a, const Image& b);

}  // namespace fuselab
