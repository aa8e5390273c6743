// The middle value of a square window, found exactly whatever the depth.
#pragma once

#include "lib/filter.hpp"

namespace kernels {

struct Median {
  static constexpr Info info{"median", Category::denoise,
                             "The middle value of a square window: removes specks."};

  int radius = 1;

  static constexpr void describe(auto& param) {
    param(&Median::radius, "radius", Range{1, 7}.allowing(0, 50), "Half the window's side, in pixels.");
  }

  [[nodiscard]] constexpr Stencil access() const { return {radius, radius}; }

  PIXEL_FN auto operator()(const auto& in) const { return radius == 1 ? of_nine(in) : by_bisection(in); }

  template <class P>
  PIXEL_FN static P middle(const P& a, const P& b, const P& c) {
    return max(min(a, b), min(max(a, b), c));
  }

  // Sorts each row, which pixels above one another share. Only three values can then be the median.
  PIXEL_FN static auto of_nine(const auto& in) {
    using P = decltype(in(0, 0));
    P low[3], mid[3], high[3];
    UNROLL
    for (int row = 0; row < 3; ++row) {
      const P a = in(-1, row - 1), b = in(0, row - 1), c = in(1, row - 1);
      const P lesser = min(a, b), greater = max(a, b);
      low[row] = min(lesser, c);
      mid[row] = max(lesser, min(greater, c));
      high[row] = max(greater, c);
    }
    return middle(max(max(low[0], low[1]), low[2]), middle(mid[0], mid[1], mid[2]),
                  min(min(high[0], high[1]), high[2]));
  }

  // Halves a bracket of values until it holds one. Its ends snap to values of the window, so every round
  // drops at least one of them.
  PIXEL_FN auto by_bisection(const auto& in) const {
    auto low = filled_like(in(0, 0), infinity());
    auto high = filled_like(low, -infinity());
    for_each_offset(radius, [&](int dx, int dy) {
      low = min(in(dx, dy), low);
      high = max(in(dx, dy), high);
    });
    const auto half_the_window = static_cast<float>(2 * radius * (radius + 1));
    while (any(low < high)) {
      const auto centre = fma(low, 0.5F, high * 0.5F);
      const auto pivot = select(centre < high, max(centre, low), low);
      auto count = filled_like(low, 0);
      auto below = low;
      auto above = high;
      for_each_offset(radius, [&](int dx, int dy) {
        const auto v = in(dx, dy);
        const auto is_low = v <= pivot;
        count = select(is_low, count + 1.0F, count);
        below = select(is_low, max(v, below), below);
        above = select(is_low, above, min(v, above));
      });
      const auto median_is_low = count > half_the_window;
      // A pixel that is done must not move while its neighbours go on, or the result would depend on the
      // patch.
      const auto searching = low < high;
      high = select(searching, select(median_is_low, below, high), high);
      low = select(searching, select(median_is_low, low, above), low);
    }
    return select(low > high, in(0, 0), low);  // The ends cross only when every value is NaN.
  }
};

}  // namespace kernels
