// Weighted sums along one axis, from a table that has the border applied already.
#pragma once

#include "lib/gpu/patch.hpp"

namespace kernels {

template <Axis Along>
struct Resampler : TapTable {
  // Where the inputs begin of a region that starts `offset` along the axis from the frame's corner.
  [[nodiscard]] PIXEL_FN Frame input_frame(const Frame& frame, int offset, Extent input) const {
    const auto [x, y] = frame.corner;
    const int first = __ldg(lowest + clamp_index((Along == Axis::across ? x : y) + offset, length - 1));
    return {Along == Axis::across ? Point{first & -4, y} : Point{x, first}, input};
  }

  template <int W, int H>
  [[nodiscard]] PIXEL_FN auto from_memory(const Patch<W, H>& patch, int tap_count, auto fetch) const {
    return weighted_sum(patch, tap_count, [&](const int* sources) {
      const auto own = spots_of(patch);
      Spots<W, H, Along == Axis::across ? 1 : W> spots;
      UNROLL for (int i = 0; i < W; ++i) spots.x[i] = Along == Axis::across ? sources[i] : own.x[i];
      UNROLL for (int i = 0; i < H; ++i) spots.y[i] = Along == Axis::down ? sources[i] : own.y[i];
      return fetch(spots);
    });
  }

  template <int W, int H>
  [[nodiscard]] PIXEL_FN auto from_tile(const Patch<W, H>& patch, int tap_count, const auto& tile) const {
    // Each column (across) or row (down) of the patch is read as a thin patch of its own.
    constexpr bool across = Along == Axis::across;
    using Line = Patch<across ? 1 : W, across ? H : 1>;
    const auto line = tile.window(
        Line{tile.frame, across ? 0 : patch.x, across ? patch.y : 0, across ? 0 : patch.region_x});
    return weighted_sum(patch, tap_count, [&](const int* sources) {
      decltype(tile.read(patch)) pixels;
      UNROLL for (int i = 0; i < (across ? W : H); ++i) {
        const auto read =
            across ? line(sources[i] - tile.frame.corner.x, 0) : line(0, sources[i] - tile.frame.corner.y);
        UNROLL for (int j = 0; j < (across ? H : W); ++j) {
          UNROLL for (int c = 0; c < pixels.channels; ++c) pixels[c][across ? j * W + i : i * W + j] =
              read[c][j];
        }
      }
      return pixels;
    });
  }

  // The lanes of a column (across) or a row (down) share one entry of the table.
  template <int W, int H>
  [[nodiscard]] PIXEL_FN auto weighted_sum(const Patch<W, H>& patch, int tap_count, auto read) const {
    constexpr int entries = Along == Axis::across ? W : H;
    const int start = Along == Axis::across ? patch.image_x() : patch.image_y();
    Lanes<float, W * H> weights;
    const auto read_tap = [&](int j) {
      int sources[entries];
      float entry_weights[entries];
      UNROLL for (int i = 0; i < entries; ++i) {
        const uint2 tap =
            __ldg(reinterpret_cast<const uint2*>(taps + clamp_index(start + i, length - 1)) + j * length);
        sources[i] = static_cast<int>(tap.x);
        entry_weights[i] = __uint_as_float(tap.y);
      }
      UNROLL for (int n = 0; n < W * H; ++n) weights[n] =
          entry_weights[Along == Axis::across ? n % W : n / W];
      return read(sources);
    };

    auto sum = read_tap(0);
    sum = sum * weights;
    const auto add_tap = [&](int j) {
      const auto pixels = read_tap(j);
      sum = fma(pixels, weights, sum);
    };
    // Runs of taps are unrolled, so that several loads are under way at once.
    constexpr int run = 6;
    int j = 1;
    ROLLED for (; j + run <= tap_count; j += run) { UNROLL for (int i = 0; i < run; ++i) add_tap(j + i); }
    UNROLL for (int i = 0; i < run - 1; ++i) {
      if (i < (tap_count - 1) % run) add_tap((tap_count - 1) / run * run + 1 + i);
    }
    return sum;
  }
};

}  // namespace kernels
