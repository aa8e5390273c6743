// One pass of a box or Gaussian blur.
#pragma once

#include "lib/filter.hpp"
#include "lib/host_math.hpp"

namespace kernels {

struct LineBlur {
  Axis axis = Axis::across;
  int radius = 0;
  float sigma = 0;  // 0 for a box.

  static constexpr void describe(auto& param) {
    param(&LineBlur::axis, "axis", Choice{"across down"}, "The direction of the line.");
    param(&LineBlur::radius, "radius", Range{0, (table_capacity - 1) / 2.0}, "Half the line's length.");
  }

  [[nodiscard]] constexpr Stencil access() const {
    return axis == Axis::across ? Stencil{radius, 0} : Stencil{0, radius};
  }

  [[nodiscard]] int table_size() const { return 2 * radius + 1; }

  void fill_table(float* weights) const {
    const double area = host::bell_area(radius, sigma);
    for (int d = -radius; d <= radius; ++d)
      weights[radius + d] = static_cast<float>(host::bell(d, sigma) / area);
  }

  PIXEL_FN auto operator()(const auto& in, const float* weights) const {
    decltype(in(0, 0)) sum{};
    for_each_step(radius, [&](int d) {
      sum = fma(in(axis == Axis::across ? d : 0, axis == Axis::down ? d : 0), weights[radius + d], sum);
    });
    return sum;
  }
};

}  // namespace kernels
