#include "cpu/planes.hpp"

#include <algorithm>

namespace fuselab::cpu {

void copy_planes(Planes from, Planes to, Rect extent, int channels) {
  for (int y = 0; y < extent.height(); ++y) {
    for (int c = 0; c < channels; ++c) {
      std::copy_n(from.origin + y * from.row_step + c * from.channel_step, extent.width(),
                  to.origin + y * to.row_step + c * to.channel_step);
    }
  }
}

void extend_border(const PlaneView& view, Rect window, Size image, Border border) {
  const Rect inside = overlap(window, whole(image));
  const auto extend_column = [&](int x, int channel) {
    const int source = kernels::fold(border, x, image.width);
    for (int y = inside.y0; y < inside.y1; ++y) {
      *view.at(x, y, channel) = border == Border::zero ? 0 : *view.at(source, y, channel);
    }
  };
  const auto extend_row = [&](int y, int channel) {
    float* row = view.at(window.x0, y, channel);
    if (border == Border::zero) {
      std::fill_n(row, window.width(), 0.0F);
    } else {
      std::copy_n(view.at(window.x0, kernels::fold(border, y, image.height), channel), window.width(), row);
    }
  };
  // Rows come second, and so bring the corners with them.
  for (int c = 0; c < view.channels(); ++c) {
    for (int x = window.x0; x < inside.x0; ++x) extend_column(x, c);
    for (int x = inside.x1; x < window.x1; ++x) extend_column(x, c);
    for (int y = window.y0; y < inside.y0; ++y) extend_row(y, c);
    for (int y = inside.y1; y < window.y1; ++y) extend_row(y, c);
  }
}

}  // namespace fuselab::cpu
