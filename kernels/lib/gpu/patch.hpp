// How a block's threads share out pixels: each takes a patch, one or four wide and some rows high.
#pragma once

#include "lib/gpu/arguments.hpp"
#include "lib/pixel.hpp"

// Before CUDA 12.4, the only way to cap a kernel's registers is to ask that so many of its blocks fit at
// once.
#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#define REGISTER_CAP(registers, threads) __maxnreg__(registers)
#else
#define REGISTER_CAP(registers, threads) __launch_bounds__(threads, 65536 / ((registers) * (threads)))
#endif

namespace kernels {

// A block's place in an image. Regions, tiles and patches are all relative to this corner.
struct Frame {
  Point corner;
  Extent image;
};

template <int W, int H>
struct Patch {
  Frame frame;
  int x, y;
  int region_x = 0;  // A constant that differs from x by a multiple of W, and so tells its alignment.

  [[nodiscard]] PIXEL_FN int image_x() const { return frame.corner.x + x; }
  [[nodiscard]] PIXEL_FN int image_y() const { return frame.corner.y + y; }
};

// A patch's worth of pixels. Lane n is in column n % W and row n / W.
template <int W, int H, int C>
using Pixels = Pixel<Lanes<float, W * H>, C>;

// Where to read a patch's pixels from. `Run` columns in a row are neighbours that start at a multiple of
// `Run`, and come in one wide load.
template <int W, int H, int Run>
struct Spots {
  int x[W], y[H];
};

PIXEL_FN int clamp_index(int i, int last) {
  const int capped = i < last ? i : last;
  return capped > 0 ? capped : 0;
}

// The patch's own pixels. Any that lie beyond the image are moved inside; their results are never used.
template <int W, int H>
PIXEL_FN Spots<W, H, W> spots_of(const Patch<W, H>& patch) {
  Spots<W, H, W> spots;
  const int left = clamp_index(patch.image_x(), patch.frame.image.width - 1) & -W;
  UNROLL
  for (int i = 0; i < W; ++i) spots.x[i] = left + i;
  UNROLL
  for (int i = 0; i < H; ++i) spots.y[i] = clamp_index(patch.image_y() + i, patch.frame.image.height - 1);
  return spots;
}

template <int Width, int Height>
PIXEL_FN Frame block_frame(Point origin, Extent image) {
  return {{origin.x + static_cast<int>(blockIdx.x) * Width, origin.y + static_cast<int>(blockIdx.y) * Height},
          image};
}

template <int X0, int Y0, int Width, int Height>
struct Region {};

// Neighbouring threads take neighbouring patches, so a warp's loads and stores fall in one row.
template <int Threads, int W, int H, int X0, int Y0, int Width, int Height>
PIXEL_FN void for_each_patch(const Frame& frame, Region<X0, Y0, Width, Height> /*region*/, auto compute) {
  constexpr unsigned columns = Width / W;
  constexpr unsigned patches = columns * (Height / H);
  ROLLED
  for (unsigned i = threadIdx.x; i < patches; i += Threads) {
    const Patch<W, H> patch{frame, X0 + static_cast<int>(i % columns) * W,
                            Y0 + static_cast<int>(i / columns) * H, X0};
    if (patch.image_x() < frame.image.width && patch.image_y() < frame.image.height) compute(patch);
    if constexpr (patches <= Threads) break;
  }
}

}  // namespace kernels
