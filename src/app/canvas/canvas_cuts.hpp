// Marks the wires at which the fused plan ends a kernel, and says why.
#pragma once

#include "app/canvas/canvas_drawing.hpp"
#include "app/probe.hpp"

namespace fuselab {

// Each reason shows beside its mark where there is room, and else when the pointer is on it.
void draw_cuts(const CanvasCamera& camera, const CanvasScene& scene, const RunReport& fused, Probe& probe);

}  // namespace fuselab
