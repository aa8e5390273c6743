// The plots of the Tune tab: a sweep's scores and times, and a search's climb.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/probe.hpp"
#include "engine/sheet.hpp"

namespace fuselab {

// The cells of a sweep lie in rows. The last parameter runs along each.
struct SweepAxes {
  std::string name;                 // Of the last parameter.
  std::vector<std::string> values;  // Its values.
  std::vector<std::string> rows;    // None for a sweep of one parameter.
};

// Each row is a line. Returns the cell whose point was clicked.
std::optional<size_t> draw_sweep_plots(ImVec2 size, const Sheet& sheet, const SweepAxes& axes,
                                       Ranking ranking, std::optional<size_t> chosen, Probe& probe);

void draw_search_plot(ImVec2 size, std::span<const double> scores, Ranking ranking);

}  // namespace fuselab
