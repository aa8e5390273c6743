// A rectangle of an image as float planes, and what lies beyond the image's edge.
#pragma once

#include <cstddef>

#include "compiler/pipeline.hpp"
#include "cpu/routines.hpp"

namespace fuselab::cpu {

// It does not own its memory. Positions are the image's, wherever the rectangle starts.
class PlaneView {
 public:
  PlaneView() = default;
  PlaneView(float* memory, Rect area, int channels)
      : memory_(memory), area_(area), channels_(channels), line_(padded_line(area.width())) {}

  static size_t floats_needed(Rect area, int channels) {
    return static_cast<size_t>(padded_line(area.width())) * channels * area.height();
  }

  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] float* at(int x, int y, int channel) const {
    return memory_ + (std::ptrdiff_t{y - area_.y0} * channels_ + channel) * line_ + (x - area_.x0);
  }
  [[nodiscard]] Planes from_corner_of(Rect part) const {
    return {at(part.x0, part.y0, 0), line_ * channels_, channels_ == 1 ? 0 : line_};
  }

 private:
  // Leaves room for a loop's last block. An odd number of cache lines keeps the cells of a column from
  // competing for one set of the cache.
  static int padded_line(int width) {
    constexpr int floats_in_cache_line = 16;
    return (divide_up(width + widest_block, floats_in_cache_line) | 1) * floats_in_cache_line;
  }

  float* memory_ = nullptr;
  Rect area_;
  int channels_ = 1;
  std::ptrdiff_t line_ = 0;
};

void copy_planes(Planes from, Planes to, Rect extent, int channels);

// Fills the cells of `window` that lie outside the image from those inside it. That serves every border but
// `wrap`, whose cells come from the far side of the image.
void extend_border(const PlaneView& view, Rect window, Size image, Border border);

}  // namespace fuselab::cpu
