// What fusion saved: the speed-up, and every kernel of both plans.
#pragma once

#include <imgui_internal.h>

#include "app/probe.hpp"

namespace fuselab {

void draw_timings_panel(const ImRect& area, Lab& lab, Probe& probe);

constexpr const char* title_of(Mode mode) { return mode == Mode::fused ? "Fused" : "Staged"; }
ImU32 kernel_colour(Mode mode, const RunReport& report, size_t kernel);
// Shows it in the Kernels tab.
void open_kernel(Lab& lab, Mode mode, const RunReport& report, size_t kernel);

}  // namespace fuselab
