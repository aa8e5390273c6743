#include "compiler/overrides.hpp"

#include <algorithm>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "graph/plan_choices.hpp"

namespace fuselab {
namespace {

template <class Enum>
Enum option_of(const PlanChoices& choices, std::string_view name) {
  const std::vector<std::string>& options = find_plan_choice(name)->choices;
  return static_cast<Enum>(std::ranges::find(options, plan_choice(choices, name)) - options.begin());
}

NodeChoices read_choices(const PlanChoices& choices) {
  const auto number = [&](std::string_view name) {
    return static_cast<int>(parse_number(plan_choice(choices, name)).value_or(0));
  };
  const std::string block = plan_choice(choices, "block");
  return {option_of<Cut>(choices, "cut"),
          {block == "auto" ? Size{} : parse_size(block), number("pixels"), number("registers")},
          option_of<MemoryPath>(choices, "memory"),
          option_of<TapMemory>(choices, "taps")};
}

}  // namespace

uint64_t Overrides::hash() const {
  Hasher hasher;
  hasher.add(intermediates).add(pinned);
  for (const auto& [id, node] : nodes) {
    hasher.add(id).add(node.cut).add(node.memory).add(node.taps);
    hasher.add(node.launch.block.width).add(node.launch.block.height);
    hasher.add(node.launch.pixels).add(node.launch.registers);
  }
  return hasher.value();
}

std::shared_ptr<const Overrides> read_overrides(const Graph& graph, const Pipeline& pipeline) {
  Overrides overrides;
  overrides.intermediates = option_of<Storage>(graph.plan, "intermediates");
  overrides.pinned = plan_choice(graph.plan, "tuning") == "off";
  for (const Node& node : graph.nodes) {
    if (!node.plan.empty() && !node.bypass && std::ranges::count(pipeline.node_ids, node.id) > 0)
      overrides.nodes[node.id] = read_choices(node.plan);
  }
  if (overrides.nodes.empty() && graph.plan.empty()) return nullptr;
  return std::make_shared<const Overrides>(std::move(overrides));
}

}  // namespace fuselab
