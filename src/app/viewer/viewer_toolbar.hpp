// The line above the pictures: their layout, the verdict, the display and the zoom.
#pragma once

#include "app/lab.hpp"
#include "app/probe.hpp"

namespace fuselab {

void draw_viewer_toolbar(const ImRect& area, Lab& lab, Probe& probe);

}  // namespace fuselab
