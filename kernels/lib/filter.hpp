// Everything that a filter's header needs. docs/architecture.md walks through writing one.
#pragma once

#include "lib/access.hpp"
#include "lib/description.hpp"
#include "lib/pixel.hpp"

namespace kernels {

// Unrolled loops let neighbouring pixels share loads. Beyond these sizes the code would outgrow the
// instruction cache and take seconds to compile, so only runs of a line, or columns of a window, unroll.
constexpr int longest_unrolled_radius = 16;
constexpr int unrolled_run = 16;
constexpr int widest_unrolled_window = 2;

// The most floats that a stage's table may hold. Tables travel as kernel arguments.
constexpr int table_capacity = 256;

// Calls visit(d) for d from -radius to radius.
PIXEL_FN void for_each_step(int radius, auto visit) {
  const int runs = radius <= longest_unrolled_radius ? 0 : (2 * radius + 1) / unrolled_run;
  ROLLED
  for (int run = 0; run < runs; ++run) {
    UNROLL
    for (int i = 0; i < unrolled_run; ++i) visit(run * unrolled_run + i - radius);
  }
  UNROLL
  for (int d = runs * unrolled_run - radius; d <= radius; ++d) visit(d);
}

// Calls visit(dx, dy) over a square window, column by column, which is the way that a thread's patch lies.
PIXEL_FN void for_each_offset(int radius, auto visit) {
  const auto column = [&](int dx) {
    UNROLL
    for (int dy = -radius; dy <= radius; ++dy) visit(dx, dy);
  };
  if (radius <= widest_unrolled_window) {
    UNROLL
    for (int dx = -radius; dx <= radius; ++dx) column(dx);
  } else {
    ROLLED
    for (int dx = -radius; dx <= radius; ++dx) column(dx);
  }
}

}  // namespace kernels
