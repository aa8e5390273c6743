// Rounds to what a narrow intermediate can hold, so that storing it loses nothing more on any back end.
#pragma once

#include "filters/bit_depth.hpp"

namespace kernels {

struct Rounded {
  enum class To { float16, byte };
  To to = To::float16;

  static constexpr void describe(auto& param) {
    param(&Rounded::to, "to", Choice{"float16 byte"}, "The type that will hold the value.");
  }

  PIXEL_FN auto operator()(const auto& v) const {
    if (to == To::byte) return BitDepth{8, 255, 1 / 255.0F}(v);
    // Veltkamp's split keeps the leading 11 bits. Below 2^-14 the steps are 2^-24, as they are near 0.75.
    const auto scaled = v * 8193.0F;
    const auto nearest = select(abs(v) < 0x1p-14F, (v + 0.75F) - 0.75F, scaled - (scaled - v));
    return select(abs(v) >= 65520.0F, v * infinity(), nearest);
  }
};

}  // namespace kernels
