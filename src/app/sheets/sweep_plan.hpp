// Which values a sweep's cells have, and how they are labelled. None of it needs a window.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/document/view_state.hpp"

namespace fuselab {

// The cells of a sweep lie in rows. The last parameter runs along each.
struct SweepAxes {
  std::string name;                 // Of the last parameter.
  std::vector<std::string> values;  // Its values.
  std::vector<std::string> rows;    // None for a sweep of one parameter.
};

struct Sweep {
  std::vector<VariedParam> varied;
  std::vector<std::vector<ParamValue>> cells;  // A value for each varied parameter.
  std::vector<std::string> labels;
  SweepAxes axes;
  std::optional<size_t> chosen;  // The cell whose values the graph has.
  std::string obstacle;          // Why there are no cells.
};

// `varied` are live ticks, and `judged` is the node whose result the cells show.
Sweep plan_sweep(const Graph& graph, const std::vector<VariedParam>& varied, const std::string& judged,
                 int steps);
// Each number's range becomes the steps on either side of the chosen cell.
void narrow_ranges(ViewState& view, const Sweep& sweep);

// With its node only where the name alone would not tell them apart.
std::string short_name(const std::vector<VariedParam>& all, size_t index);

}  // namespace fuselab
