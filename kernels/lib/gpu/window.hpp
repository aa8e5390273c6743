// A stencil's window read straight from global memory. `fetch` gives the input at some spots: it loads them
// and runs any point stages that were fused in before the stencil.
#pragma once

#include "lib/gpu/patch.hpp"

namespace kernels {

struct Edge {
  Border border;
  bool far = false;  // The window may be wider than the image.
  bool clamps_itself = false;

  // For `clamp` and `zero`: a texture keeps coordinates inside the image at no cost.
  [[nodiscard]] PIXEL_FN static Edge left_to_texture(Border border) { return {border, false, true}; }

  // fold() without its branches and its division, for windows that cross at most one copy of the image.
  [[nodiscard]] PIXEL_FN int place(int i, int n) const {
    if (clamps_itself) return i;
    if (far) return fold(border, i, n);
    if (border == Border::mirror) i = i < 0 ? -1 - i : (i < n ? i : 2 * n - 1 - i);
    if (border == Border::wrap) i = i < 0 ? i + n : (i < n ? i : i - n);
    return clamp_index(i, n - 1);
  }
};

// A window that only reaches down keeps the patch's columns, and with them its wide loads.
template <bool ReachesAcross, int W, int H>
PIXEL_FN auto memory_window(const Patch<W, H>& patch, Edge edge, auto fetch) {
  return [=](int dx, int dy) {
    const auto [width, height] = patch.frame.image;
    const int left = patch.image_x() + dx;
    const int top = patch.image_y() + dy;
    Spots<W, H, ReachesAcross ? 1 : W> spots;
    UNROLL
    for (int i = 0; i < W; ++i)
      spots.x[i] = ReachesAcross ? edge.place(left + i, width) : spots_of(patch).x[i];
    UNROLL
    for (int i = 0; i < H; ++i) spots.y[i] = edge.place(top + i, height);

    const auto pixels = fetch(spots);
    if (edge.border != Border::zero) return pixels;
    Lanes<bool, W * H> inside;
    UNROLL
    for (int n = 0; n < W * H; ++n) {
      inside[n] = (!ReachesAcross || static_cast<unsigned>(left + n % W) < static_cast<unsigned>(width)) &
                  (static_cast<unsigned>(top + n / W) < static_cast<unsigned>(height));
    }
    return select(inside, pixels, 0.0F);
  };
}

// The block's own pixels, which are those of the region, come from a tile. Only the apron is fetched.
template <int W, int H, int X0, int Y0, int Width, int Height>
PIXEL_FN auto hybrid_window(const Patch<W, H>& patch, const auto& tile, Region<X0, Y0, Width, Height> /*own*/,
                            Edge edge, auto fetch) {
  const Patch<1, 1> first{patch.frame, patch.x, patch.y};
  return [first, own = tile.window(first), apron = memory_window<true>(first, edge, fetch)](int dx, int dy) {
    const auto within = [](int i, int n) { return static_cast<unsigned>(i) < static_cast<unsigned>(n); };
    Pixels<W, H, decltype(own(0, 0))::channels> pixels;
    UNROLL
    for (int lane = 0; lane < W * H; ++lane) {
      const int x = dx + lane % W;
      const int y = dy + lane / W;
      const bool is_own =
          within(first.x + x - X0, Width) & within(first.image_x() + x, first.frame.image.width) &
          within(first.y + y - Y0, Height) & within(first.image_y() + y, first.frame.image.height);
      const auto pixel = is_own ? own(x, y) : apron(x, y);
      UNROLL
      for (int c = 0; c < pixel.channels; ++c) pixels[c][lane] = pixel[c][0];
    }
    return pixels;
  };
}

}  // namespace kernels
