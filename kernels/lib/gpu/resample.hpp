// Weighted sums along one axis, from a table that has the border applied already.
#pragma once

#include "lib/gpu/patch.hpp"

namespace kernels {

// When the taps repeat every few outputs, as they do for a scale of 2, it is known while compiling which lanes
// of a patch read the same pixels. Lane i's taps are neighbours that begin at start(i).
template <int Advance, int... Starts>
struct Pattern {
  static constexpr int period = sizeof...(Starts);

  [[nodiscard]] PIXEL_FN static constexpr int start(int lane) {
    constexpr int starts[]{Starts...};
    return lane / period * Advance + starts[lane % period];
  }
};
struct NoPattern {
  static constexpr int period = 0;
};

template <Axis Along>
struct Resampler : TapTable {
  static constexpr bool across = Along == Axis::across;

  // Where the inputs begin of a region that starts `offset` along the axis from the frame's corner.
  [[nodiscard]] PIXEL_FN Frame input_frame(const Frame& frame, int offset, Extent input) const {
    const auto [x, y] = frame.corner;
    const int first = __ldg(lowest + clamp_index((across ? x : y) + offset, length - 1));
    return {across ? Point{first & -4, y} : Point{x, first}, input};
  }

  template <class Repeat = NoPattern, int W, int H>
  [[nodiscard]] PIXEL_FN auto from_memory(const Patch<W, H>& patch, int tap_count, auto fetch) const {
    return weighted_sum<Repeat>(patch, tap_count, [&](const int* sources) {
      const auto own = spots_of(patch);
      Spots<W, H, across ? 1 : W> spots;
      UNROLL for (int i = 0; i < W; ++i) spots.x[i] = across ? sources[i] : own.x[i];
      UNROLL for (int i = 0; i < H; ++i) spots.y[i] = across ? own.y[i] : sources[i];
      return fetch(spots);
    });
  }

  template <class Repeat = NoPattern, int W, int H>
  [[nodiscard]] PIXEL_FN auto from_tile(const Patch<W, H>& patch, int tap_count, const auto& tile) const {
    // Each column (across) or row (down) of the patch is read as a thin patch of its own.
    using Line = Patch<across ? 1 : W, across ? H : 1>;
    const auto line = tile.window(across ? Line{tile.frame, 0, patch.y} : Line{tile.frame, patch.x, 0, patch.region_x});
    return weighted_sum<Repeat>(patch, tap_count, [&](const int* sources) {
      decltype(tile.read(patch)) pixels;
      UNROLL for (int i = 0; i < (across ? W : H); ++i) {
        const Point corner = tile.frame.corner;
        const auto read = across ? line(sources[i] - corner.x, 0) : line(0, sources[i] - corner.y);
        UNROLL for (int j = 0; j < (across ? H : W); ++j) {
          const int lane = across ? j * W + i : i * W + j;
          UNROLL for (int c = 0; c < pixels.channels; ++c) pixels[c][lane] = read[c][j];
        }
      }
      return pixels;
    });
  }

  [[nodiscard]] PIXEL_FN Tap entry(int output, int j) const {
    const uint2 bits = __ldg(reinterpret_cast<const uint2*>(taps + clamp_index(output, length - 1)) + j * length);
    return {static_cast<int>(bits.x), __uint_as_float(bits.y)};
  }

  // Tap j of output `first + i`. Under a pattern it comes from the earliest entries that say the same, so the
  // compiler sees equal reads and keeps one.
  template <class Repeat>
  [[nodiscard]] PIXEL_FN Tap tap(int first, int i, int j, int tap_count) const {
    if constexpr (Repeat::period == 0) {
      return entry(first + i, j);
    } else {
      const int place = Repeat::start(i) + j;
      int earliest = i;
      UNROLL for (int other = i - 1; other >= 0; --other) {
        if (place < Repeat::start(other) + tap_count) earliest = other;
      }
      return {entry(first + earliest, place - Repeat::start(earliest)).source, entry(first + i % Repeat::period, j).weight};
    }
  }

  // The lanes of a column (across) or a row (down) share their taps.
  template <class Repeat, int W, int H>
  [[nodiscard]] PIXEL_FN auto weighted_sum(const Patch<W, H>& patch, int tap_count, auto read) const {
    constexpr int outputs = across ? W : H;
    const int first = across ? patch.image_x() : patch.image_y();
    Lanes<float, W * H> weights;
    const auto read_tap = [&](int j) {
      int sources[outputs];
      UNROLL for (int i = 0; i < outputs; ++i) {
        const Tap own = tap<Repeat>(first, i, j, tap_count);
        sources[i] = own.source;
        UNROLL for (int k = 0; k < (across ? H : W); ++k) weights[across ? k * W + i : i * W + k] = own.weight;
      }
      return read(sources);
    };

    auto sum = read_tap(0);
    sum = sum * weights;
    const auto add_tap = [&](int j) {
      const auto pixels = read_tap(j);
      sum = fma(pixels, weights, sum);
    };
    // Runs of taps are unrolled, so that several loads are under way at once. A pattern needs all of them so.
    constexpr int run = 6;
    const int runs = Repeat::period == 0 ? (tap_count - 1) / run : 0;
    ROLLED for (int r = 0; r < runs; ++r) {
      UNROLL for (int i = 1; i <= run; ++i) add_tap(r * run + i);
    }
    UNROLL for (int j = runs * run + 1; j < tap_count; ++j) add_tap(j);
    return sum;
  }
};

}  // namespace kernels
