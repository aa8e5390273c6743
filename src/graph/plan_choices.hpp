// The choices with which a user overrules the planner: their names, options and help.
// Each is a ParamSpec of kind choice, whose first option is the default and is never stored.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.hpp"

namespace fuselab {

// In Node::plan: cut, block, pixels, registers, memory, taps.
std::span<const ParamSpec> node_plan_choices();
// In Graph::plan: intermediates, tuning.
std::span<const ParamSpec> graph_plan_choices();
// Among either. Null if there is none of this name.
const ParamSpec* find_plan_choice(std::string_view name);

// Those that may mean something for this node's filter. Whether a plan can honour one depends on the
// parameters, the neighbours and the card: compiler/refusals.hpp tells.
std::vector<ParamSpec> plan_choices_for(const Node& node);

// The option that is chosen, or the default. `name` must be a plan choice.
std::string plan_choice(const PlanChoices& choices, std::string_view name);

// Stores an option as people type it, or removes the entry if that is the default. What makes no sense is
// stored too, for plan_problems() to report.
void set_plan_choice(PlanChoices& choices, std::string_view name, const ParamValue& option);

// What is wrong with these choices, in words. `allowed` is one of the two lists above.
std::vector<std::string> plan_problems(const PlanChoices& choices, std::span<const ParamSpec> allowed);

}  // namespace fuselab
