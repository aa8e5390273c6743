// A few vectors side by side in a row. Their sums are independent, which hides the latency of each step.
#pragma once

#include "cpu/simd/vector.hpp"
// The vector's operations must be known before the templates that call them.
#include "lib/pixel.hpp"

namespace simd {

using kernels::Lanes;
using kernels::Pixel;
using kernels::Vector;
using kernels::vector_width;
using std::ptrdiff_t;

template <int N>
using Block = Lanes<Vector, N>;

template <int N>
PIXEL_FN Block<N> load_block(const float* from) {
  Block<N> block;
  for (int n = 0; n < N; ++n) block[n] = kernels::load_vector(from + ptrdiff_t{n} * vector_width);
  return block;
}

template <int N>
PIXEL_FN void store_block(float* to, const Block<N>& block) {
  static_assert(N * vector_width <= fuselab::cpu::widest_block);
  for (int n = 0; n < N; ++n) kernels::store_vector(to + ptrdiff_t{n} * vector_width, block[n]);
}

}  // namespace simd
