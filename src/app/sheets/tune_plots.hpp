// The results in the Tune tab: a sweep's scores and times, and a search's status and climb.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/probe.hpp"
#include "app/sheets/match_run.hpp"
#include "app/sheets/sweep_plan.hpp"
#include "engine/comparing/sheet.hpp"

namespace fuselab {

// Each row is a line. Returns the cell whose point was clicked.
std::optional<size_t> draw_sweep_plots(ImVec2 size, const Sheet& sheet, const SweepAxes& axes,
                                       Ranking ranking, std::optional<size_t> chosen, Probe& probe);

// For a search that is not idle. It has the button that adopts an offered result.
void draw_match_status(MatchRun& match, Probe& probe);
void draw_search_plot(ImVec2 size, std::span<const double> scores, Ranking ranking);

}  // namespace fuselab
