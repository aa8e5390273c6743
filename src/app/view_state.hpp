// What the panels show of the graph. Lessons set it too.
#pragma once

#include <optional>
#include <string>

#include "core/geometry.hpp"

namespace fuselab {

// How the viewer lays its pictures out.
enum class ViewMode { side_by_side, single, wipe, flip, difference, grid, sweep };

// The tabs of the panel under the viewer.
enum class Tab { graph, analysis, tune, kernels };

struct ViewState {
  ViewMode mode = ViewMode::side_by_side;
  Tab tab = Tab::graph;
  std::string reference;  // The image file that results are scored against, if there is one.
  // The part that is scored, and that a grid or a sweep shows. It counts the viewed picture's pixels.
  std::optional<Rect> region;
};

}  // namespace fuselab
