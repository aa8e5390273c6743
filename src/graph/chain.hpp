// A straight graph on one line: "gaussian sigma=2 border=wrap | gamma 0.8".
#pragma once

#include <string_view>

#include "graph/graph.hpp"

namespace fuselab {

// The graph runs from a node `input`, or from a source, to a node `output`.
// Throws with the column of a mistake.
Graph parse_chain(std::string_view chain);

// Applies "NODE.PARAM=VALUE", "NODE.plan.NAME=VALUE" or "plan.NAME=VALUE". If it throws, nothing has changed.
void apply_setting(Graph& graph, std::string_view setting);

}  // namespace fuselab
