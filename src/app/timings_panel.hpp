// What fusion saved: the speed-up, and every kernel of both plans.
#pragma once

#include <imgui_internal.h>

#include "app/lab.hpp"

namespace fuselab {

void draw_timings_panel(const ImRect& area, const Lab& lab);

}  // namespace fuselab
