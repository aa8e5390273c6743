// A block's share of an intermediate image, with its apron, in shared memory.
#pragma once

#include "lib/gpu/patch.hpp"

namespace kernels {

// One plane for each channel. The width is a multiple of four, so that the compiler can merge the accesses of a
// patch four wide into 16-byte ones.
template <int C, int X0, int Y0, int Width, int Height>
struct Tile {
  float* cells;
  Frame frame;

  [[nodiscard]] PIXEL_FN float& cell(int c, int x, int y) const {
    return cells[(c * Height + y - Y0) * Width + x - X0];
  }

  template <int W, int H>
  [[nodiscard]] PIXEL_FN Pixels<W, H, C> read(const Patch<W, H>& patch, int dx = 0, int dy = 0) const {
    Pixels<W, H, C> pixels;
    const float* corner = &cell(0, patch.x, patch.y);
    UNROLL for (int i = 0; i < C * H * W; ++i) {
      const int c = i / (W * H);
      const int n = i % (W * H);
      pixels[c][n] = corner[(c * Height + dy + n / W) * Width + dx + n % W];
    }
    return pixels;
  }

  template <int W, int H>
  PIXEL_FN void write(const Patch<W, H>& patch, const Pixels<W, H, C>& pixels) const {
    float* corner = &cell(0, patch.x, patch.y);
    UNROLL for (int i = 0; i < C * H * W; ++i) {
      const int c = i / (W * H);
      const int n = i % (W * H);
      corner[(c * Height + n / W) * Width + n % W] = pixels[c][n];
    }
  }

  [[nodiscard]] PIXEL_FN auto window(const auto& patch) const {
    return [tile = *this, patch](int dx, int dy) { return tile.read(patch, dx, dy); };
  }

  // Beyond the image's edge a stencil must see its border applied to the finished values, not the stages before
  // it evaluated out there. So blocks at the edge go back and fill in the cells within `reach` of the image.
  template <int Threads>
  PIXEL_FN void apply_border(Border border, Point reach) const {
    for_each_outer_cell<Threads>(border, reach, [&](const Patch<1, 1>& outer, Point source) {
      const Patch<1, 1> inner{frame, source.x - frame.corner.x, source.y - frame.corner.y};
      const bool held = inner.x >= X0 && inner.x < X0 + Width && inner.y >= Y0 && inner.y < Y0 + Height;
      write(outer, border != Border::zero && held ? read(inner) : Pixels<1, 1, C>{});
    });
  }

  // `wrap` needs the far side of the image, which only memory has.
  template <int Threads>
  PIXEL_FN void apply_wrap(Point reach, auto fetch) const {
    for_each_outer_cell<Threads>(Border::wrap, reach, [&](const Patch<1, 1>& outer, Point source) {
      write(outer, fetch(Spots<1, 1, 1>{{source.x}, {source.y}}));
    });
  }

  template <int Threads>
  PIXEL_FN void for_each_outer_cell(Border border, Point reach, auto fill) const {
    const auto [width, height] = frame.image;
    const int left = frame.corner.x + X0;
    const int top = frame.corner.y + Y0;
    const bool crosses_x = reach.x > 0 && (left < 0 || left + Width > width);
    const bool crosses_y = reach.y > 0 && (top < 0 || top + Height > height);
    if (!crosses_x && !crosses_y) return;

    ROLLED for (unsigned i = threadIdx.x; i < Width * Height; i += Threads) {
      const int x = left + static_cast<int>(i % Width);
      const int y = top + static_cast<int>(i / Width);
      const auto within = [&](int dx, int dy) { return x >= -dx && x < width + dx && y >= -dy && y < height + dy; };
      if (within(0, 0) || !within(reach.x, reach.y)) continue;
      fill(Patch<1, 1>{frame, x - frame.corner.x, y - frame.corner.y},
           Point{fold(border, x, width), fold(border, y, height)});
    }
    __syncthreads();
  }
};

}  // namespace kernels
