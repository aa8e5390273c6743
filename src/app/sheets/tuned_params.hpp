// Which parameters are ticked for a sweep or a search, and whose result is judged. None of it needs a window.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/lab.hpp"

namespace fuselab {

// The numbers and choices, if the node is not bypassed.
std::vector<ParamSpec> tunable_params(const Node& node);
bool can_tune(const Node* node);

// None if the node has no such parameter.
std::optional<ParamValue> present_value(const Node& node, const std::string& param);
// Leaves the node alone if it has that value already, even by default, so that there is nothing to undo.
void adopt_value(Node& node, const std::string& param, const ParamValue& value);

// Null if it is not ticked.
VariedParam* find_tick(ViewState& view, const std::string& node, const std::string& param);
// A number starts with its slider's range, widened to hold its value.
VariedParam tick_for(const Node& node, const ParamSpec& param);
void toggle_tick(ViewState& view, const Node& node, const ParamSpec& param);
// Opens the Tune tab. Unless the node has ticks already, its first continuous parameters replace all others.
void start_tuning(ViewState& view, const Node& node);

// The ticks whose nodes and parameters exist. The others wait for an undo.
std::vector<VariedParam> live_ticks(const ViewState& view, const Graph& graph);
// `viewed` if all the ticked nodes lead to it, or else the one of them that the others lead to.
std::string judged_node(const Graph& graph, const std::vector<VariedParam>& ticks, const std::string& viewed);
// Makes the node the viewed one, and picture B, so that what is exported next is what was tuned.
void show_as_result(Lab& lab, const std::string& node);

}  // namespace fuselab
