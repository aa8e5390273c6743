// The window's side of --filters: taking in reloaded filters, and listing their mistakes.
#pragma once

#include <imgui_internal.h>

namespace fuselab {

class FilterWatcher;
class Lab;
class Probe;

// Call it before a frame, so that the whole frame sees one catalog.
void take_in_filters(FilterWatcher& watcher, Lab& lab);

// At the foot of `area`, while there are any. Returns the rest of the area.
ImRect draw_filter_mistakes(const ImRect& area, Probe& probe);

}  // namespace fuselab
