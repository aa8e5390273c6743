// Edge-preserving blur: a neighbour counts for less the further it is in space and in colour.
#pragma once

#include "lib/filter.hpp"
#include "lib/host_math.hpp"

namespace kernels {

struct Bilateral {
  static constexpr Info info{"bilateral", Category::denoise, "Smooths noise and keeps edges."};

  int radius = 3;
  float sigma_space = 2, sigma_range = 0.1F;
  float space_rate = 0, range_rate = 0;

  static constexpr void describe(auto& param) {
    param(&Bilateral::radius, "radius", Range{1, 15}.allowing(0, 50), "Half the window's side, in pixels.");
    param(&Bilateral::sigma_space, "sigma_space", log_range(0.3, 20).allowing(0.01, 1e6),
          "Reach, in pixels.");
    param(&Bilateral::sigma_range, "sigma_range", log_range(0.005, 1).allowing(1e-4, 1e6),
          "Colour differences above this count as edges.");
  }

  [[nodiscard]] constexpr Stencil access() const { return {radius, radius}; }

  void prepare() {
    space_rate = static_cast<float>(-host::log2_e / (2.0 * sigma_space * sigma_space));
    range_rate = static_cast<float>(-host::log2_e / (2.0 * sigma_range * sigma_range));
  }

  PIXEL_FN auto operator()(const auto& in) const {
    const auto centre = in(0, 0);
    auto sum = filled_like(centre, 0);
    auto weights = filled_like(centre[0], 0);
    for_each_offset(radius, [&](int dx, int dy) {
      const auto near = in(dx, dy);
      const float by_distance = static_cast<float>(dx * dx + dy * dy) * space_rate;
      const auto weight = exp2(fma(length2(near - centre), range_rate, by_distance));
      sum = fma(near, weight, sum);
      weights = weights + weight;
    });
    return sum * reciprocal(weights);
  }
};

}  // namespace kernels
