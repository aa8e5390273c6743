// Finds what is wrong with a graph, in words for the user.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace fuselab {

struct Problem {
  std::string node;     // The id of the node to mark; empty for the graph as a whole.
  std::string message;  // Names the node, the cause and the nearest valid name.
};

// Every problem: unknown names, values out of range, repeated ids, missing inputs, cycles, no output.
std::vector<Problem> find_problems(const Graph& graph);

// The nodes that `results` depend on, themselves included, each after its inputs. Throws an Error for the
// first problem among them; a half-wired node elsewhere does not stop the rest. Of a bypassed node, only the
// first input counts.
std::vector<const Node*> evaluation_order(const Graph& graph, std::span<const std::string> results);

// Whether a wire from `from` into `to` would close a loop.
bool would_make_cycle(const Graph& graph, std::string_view from, std::string_view to);

}  // namespace fuselab
