// A stencil to complete: each pixel should become the mean of the square around it.
//
//   fuselab --filters . check.json
//
// shows how far it is from the built-in `box`. When it is right, the picture is black and the node `error`
// has a maximum under 0.00001, at any radius that both nodes share.
#pragma once

#include "lib/filter.hpp"

namespace kernels {

struct WindowMean {
  static constexpr Info info{.name = "window_mean",
                             .category = Category::blur,
                             .help = "Blurs, by taking the mean of a square.",
                             .formula = "the sum of in(dx, dy) over the window / (2 radius + 1)^2"};

  int radius = 2;

  static constexpr void describe(auto& param) {
    param(&WindowMean::radius, "radius", Range{1, 7}, "Half the window's side, in pixels.");
  }

  // How far the math reads, across and down.
  [[nodiscard]] constexpr Stencil access() const { return {radius, radius}; }

  // in(dx, dy) is the pixel dx to the right of this one, and dy below it.
  PIXEL_FN auto operator()(const auto& in) const {
    auto sum = filled_like(in(0, 0), 0);
    // Step 1: this visits one row. Make it visit the square: for_each_offset(radius, [&](int dx, int dy) {...
    for_each_step(radius, [&](int dx) { sum = sum + in(dx, 0); });
    // Step 2: count the square's pixels.
    const int count = 2 * radius + 1;
    return sum / static_cast<float>(count);
  }
};

}  // namespace kernels
