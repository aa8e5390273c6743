#include "app/sheets/sweep_plan.hpp"

#include <algorithm>

#include "app/sheets/tuned_params.hpp"
#include "app/widgets/units.hpp"
#include "core/error.hpp"
#include "engine/comparing/match_reference.hpp"

namespace fuselab {

Sweep plan_sweep(const Graph& graph, const std::vector<VariedParam>& varied, const std::string& judged,
                 int steps) {
  Sweep sweep;
  sweep.varied = varied;
  if (varied.empty() || varied.size() > 2) {
    sweep.obstacle = varied.empty()
                         ? "Tick one or two parameters in the Tune tab, or select a node and press "
                           "Shift+T. Each cell then shows other values, and a click adopts them."
                         : "A sweep shows one or two parameters, and " + std::to_string(varied.size()) +
                               " are ticked. Match the reference takes any number.";
    return sweep;
  }
  std::vector<std::vector<ParamValue>> axes;
  try {
    axes = sweep_values(graph_ending_at(graph, judged), varied, steps);
  } catch (const Error& error) {
    sweep.obstacle = std::string("There is no sweep: ") + error.what();
    return sweep;
  }

  const auto text_of = [&](size_t i, const ParamValue& value) {
    return short_name(varied, i) + " " + format_param(value);
  };
  const size_t last = varied.size() - 1;
  sweep.axes.name = short_name(varied, last);
  for (const ParamValue& value : axes[last]) sweep.axes.values.push_back(format_param(value));
  for (size_t row = 0; row < (last == 1 ? axes[0].size() : 1); ++row) {
    if (last == 1) sweep.axes.rows.push_back(text_of(0, axes[0][row]));
    for (const ParamValue& value : axes[last]) {
      sweep.cells.push_back(last == 1 ? std::vector{axes[0][row], value} : std::vector{value});
      sweep.labels.push_back((last == 1 ? sweep.axes.rows.back() + ", " : "") + text_of(last, value));
    }
  }
  std::vector<ParamValue> present;
  present.reserve(varied.size());
  for (const VariedParam& each : varied)
    present.push_back(present_value(*graph.find(each.node), each.param).value_or(0.0));
  if (const auto found = std::ranges::find(sweep.cells, present); found != sweep.cells.end())
    sweep.chosen = found - sweep.cells.begin();
  return sweep;
}

void narrow_ranges(ViewState& view, const Sweep& sweep) {
  for (size_t i = 0; sweep.chosen && i < sweep.varied.size(); ++i) {
    const double* middle = std::get_if<double>(&sweep.cells[*sweep.chosen][i]);
    if (middle == nullptr) continue;
    double low = *middle, high = *middle;
    for (const std::vector<ParamValue>& cell : sweep.cells) {
      const double value = std::get<double>(cell[i]);
      if (value < *middle && (low == *middle || value > low)) low = value;
      if (value > *middle && (high == *middle || value < high)) high = value;
    }
    find_tick(view, sweep.varied[i].node, sweep.varied[i].param)->range = {low, high};
  }
}

std::string short_name(const std::vector<VariedParam>& all, size_t index) {
  const bool is_shared = std::ranges::count(all, all[index].param, &VariedParam::param) > 1;
  return is_shared ? all[index].name() : all[index].param;
}

}  // namespace fuselab
