// Weighted sums along one axis. Down, neighbouring lanes share their weights and read whole rows. Across,
// each lane would have to gather, so a band of rows is transposed, summed down, and transposed back.
#pragma once

#include "cpu/simd/block.hpp"

namespace simd {

using fuselab::cpu::ResampleCall;
using fuselab::cpu::WeightedSource;

constexpr int vectors_in_band = 4;
constexpr int band_width = vectors_in_band * vector_width;

// Resamples `band_width` columns to `outputs` rows.
[[gnu::flatten]] inline void sum_down(const ResampleCall& call, int outputs, const float* in,
                                      ptrdiff_t in_step, float* out, ptrdiff_t out_step) {
  const WeightedSource* taps = call.taps;
  const int taps_each = call.taps_each;
  const int first_source = call.first_source;
  const auto row = [&](int tap) {
    return load_block<vectors_in_band>(in + (taps[tap].source - first_source) * in_step);
  };
  for (int i = 0; i < outputs; ++i, taps += taps_each) {
    auto sum = row(0) * taps[0].weight;
    for (int tap = 1; tap < taps_each; ++tap) sum = kernels::fma(row(tap), taps[tap].weight, sum);
    store_block(out + i * out_step, sum);
  }
}

inline void resample_down(const ResampleCall& call) {
  // A few rows at a time, so that the cache keeps their sources and memory is read along its rows.
  constexpr int rows_at_a_time = 16;
  ResampleCall part = call;
  for (int y = 0; y < call.height; y += rows_at_a_time) {
    const int rows = call.height - y < rows_at_a_time ? call.height - y : rows_at_a_time;
    part.taps = call.taps + ptrdiff_t{y} * call.taps_each;
    for (int c = 0; c < call.channels; ++c) {
      const float* in = call.input.origin + c * call.input.channel_step;
      float* out = call.output.origin + y * call.output.row_step + c * call.output.channel_step;
      for (int x = 0; x < call.width; x += band_width) {
        sum_down(part, rows, in + x, call.input.row_step, out + x, call.output.row_step);
      }
    }
  }
}

// Both arguments give the address of the i-th run of four floats.
PIXEL_FN void transpose_square(auto from, auto to) {
  __m128 a = _mm_loadu_ps(from(0));
  __m128 b = _mm_loadu_ps(from(1));
  __m128 c = _mm_loadu_ps(from(2));
  __m128 d = _mm_loadu_ps(from(3));
  _MM_TRANSPOSE4_PS(a, b, c, d);
  _mm_storeu_ps(to(0), a);
  _mm_storeu_ps(to(1), b);
  _mm_storeu_ps(to(2), c);
  _mm_storeu_ps(to(3), d);
}

enum class Transpose { into_band, out_of_band };

// A line is one channel of one row. Lines `first` to `end` become the columns of the band, or the reverse.
template <Transpose Way>
void transpose(const fuselab::cpu::Planes& planes, int channels, int first, int end, int length,
               float* band) {
  for (int line = first; line < end; line += 4, band += 4) {
    float* starts[4];
    for (int i = 0; i < 4; ++i) {
      // The last line stands in for those beyond it, so it is only written again with the same values.
      const int existing = line + i < end ? line + i : end - 1;
      starts[i] =
          planes.origin + existing / channels * planes.row_step + existing % channels * planes.channel_step;
    }
    for (ptrdiff_t x = 0; x < length; x += 4) {
      const auto in_planes = [&](int i) { return starts[i] + x; };
      const auto in_band = [&](int i) { return band + (x + i) * band_width; };
      if constexpr (Way == Transpose::into_band) {
        transpose_square(in_planes, in_band);
      } else {
        transpose_square(in_band, in_planes);
      }
    }
  }
}

inline void resample_across(const ResampleCall& call) {
  float* sources = call.scratch;
  float* sums = sources + ptrdiff_t{call.sources + 4} * band_width;
  const int lines = call.height * call.channels;
  for (int first = 0; first < lines; first += band_width) {
    const int end = first + band_width < lines ? first + band_width : lines;
    transpose<Transpose::into_band>(call.input, call.channels, first, end, call.sources, sources);
    sum_down(call, call.width, sources, band_width, sums, band_width);
    transpose<Transpose::out_of_band>(call.output, call.channels, first, end, call.width, sums);
  }
}

}  // namespace simd
