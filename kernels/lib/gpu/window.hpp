// A stencil's window read straight from global memory. `fetch` gives the input at some spots: it loads them
// and runs any point stages that were fused in before the stencil.
#pragma once

#include "lib/gpu/patch.hpp"

namespace kernels {

struct Edge {
  Border border;
  bool far = false;  // The window may be wider than the image.

  // fold() without its branches and its division, for windows that cross at most one copy of the image.
  [[nodiscard]] PIXEL_FN int place(int i, int n) const {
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

}  // namespace kernels
