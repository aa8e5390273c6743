// A plot of a curve whose points can be added, dragged and removed.
#pragma once

#include <optional>
#include <string>

namespace fuselab {

// `text` has the points, as in "0,0;0.5,0.6;1,1". Returns the new text when the hand has changed them.
std::optional<std::string> draw_curve_editor(const std::string& text);

}  // namespace fuselab
