#include "app/sheets/tuned_params.hpp"

#include <algorithm>

#include "graph/node_params.hpp"
#include "graph/validate.hpp"

namespace fuselab {

std::vector<ParamSpec> tunable_params(const Node& node) {
  std::vector<ParamSpec> params = params_of(node);
  std::erase_if(params, [&](const ParamSpec& param) {
    const bool says_how_to_read = node.filter == input_filter && param.kind == ParamKind::choice;
    return node.bypass || param.kind == ParamKind::text || says_how_to_read;
  });
  return params;
}

bool can_tune(const Node* node) { return node != nullptr && !tunable_params(*node).empty(); }

std::optional<ParamValue> present_value(const Node& node, const std::string& param) {
  for (const ParamSpec& spec : params_of(node)) {
    if (spec.name == param) return param_value(node, spec);
  }
  return std::nullopt;
}

void adopt_value(Node& node, const std::string& param, const ParamValue& value) {
  const std::optional<ParamValue> present = present_value(node, param);
  if (present && *present != value) node.params[param] = value;
}

VariedParam* find_tick(ViewState& view, const std::string& node, const std::string& param) {
  const auto found = std::ranges::find_if(
      view.varied, [&](const VariedParam& tick) { return tick.node == node && tick.param == param; });
  return found == view.varied.end() ? nullptr : &*found;
}

VariedParam tick_for(const Node& node, const ParamSpec& param) {
  VariedParam tick{node.id, param.name};
  if (!param.is_number()) return tick;
  const double* number = std::get_if<double>(&param_value(node, param));
  const double value = number != nullptr ? std::clamp(*number, param.min, param.max) : param.slider_min;
  tick.range = {std::min(param.slider_min, value), std::max(param.slider_max, value)};
  return tick;
}

void toggle_tick(ViewState& view, const Node& node, const ParamSpec& param) {
  if (const VariedParam* tick = find_tick(view, node.id, param.name)) {
    view.varied.erase(view.varied.begin() + (tick - view.varied.data()));
  } else {
    view.varied.push_back(tick_for(node, param));
  }
}

void start_tuning(ViewState& view, const Node& node) {
  view.tab = Tab::tune;
  if (std::ranges::count(view.varied, node.id, &VariedParam::node) > 0) return;
  view.varied.clear();
  const std::vector<ParamSpec> params = tunable_params(node);
  for (const ParamSpec& param : params) {
    if (param.kind == ParamKind::real && view.varied.size() < 2) view.varied.push_back(tick_for(node, param));
  }
  if (view.varied.empty() && !params.empty()) view.varied.push_back(tick_for(node, params.front()));
}

std::vector<VariedParam> live_ticks(const ViewState& view, const Graph& graph) {
  std::vector<VariedParam> ticks = view.varied;
  std::erase_if(ticks, [&](const VariedParam& tick) {
    const Node* node = graph.find(tick.node);
    return node == nullptr || std::ranges::count(tunable_params(*node), tick.param, &ParamSpec::name) == 0;
  });
  return ticks;
}

std::string judged_node(const Graph& graph, const std::vector<VariedParam>& ticks,
                        const std::string& viewed) {
  const auto all_lead_to = [&](const std::string& end) {
    // A wire back closes a loop only if one leads there.
    return std::ranges::all_of(ticks, [&](const VariedParam& tick) {
      return tick.node == end || would_make_cycle(graph, end, tick.node);
    });
  };
  if (all_lead_to(viewed)) return viewed;
  const auto last = std::ranges::find_if(ticks, all_lead_to, &VariedParam::node);
  return last == ticks.end() ? viewed : last->node;
}

void show_as_result(Lab& lab, const std::string& node) {
  if (lab.viewed() != node) lab.pinned = node;
  lab.view.b = {};
}

}  // namespace fuselab
