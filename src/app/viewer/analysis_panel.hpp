// The Analysis tab: histograms and line profiles of A and B, and their means and deviations.
#pragma once

#include "app/probe.hpp"
#include "app/viewer/live_comparison.hpp"

namespace fuselab {

void draw_analysis_panel(const ImRect& area, Lab& lab, const LiveComparison& comparison, Probe& probe);

// The row or column of B that the profile follows, within the region if there is one.
Rect profile_line(const ViewState& view, Size size);

}  // namespace fuselab
