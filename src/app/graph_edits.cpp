#include "app/graph_edits.hpp"

#include <algorithm>
#include <utility>

#include "graph/validate.hpp"

namespace fuselab {
namespace {

int inputs_of_filter(const Node& node) {
  const FilterSpec* filter = find_filter(node.filter);
  return filter != nullptr ? filter->inputs : 1;
}

}  // namespace

int input_sockets(const Node& node) {
  return std::max(inputs_of_filter(node), static_cast<int>(node.inputs.size()));
}

bool has_output_socket(const Node& node) { return node.filter != output_filter; }

bool can_bypass(const Node& node) { return node.filter != input_filter && node.filter != output_filter; }

std::optional<std::string> source_of(const Node& node, int socket) {
  return std::cmp_less(socket, node.inputs.size()) ? node.inputs[socket] : std::nullopt;
}

std::string add_node(Graph& graph, const FilterSpec& filter, Position position) {
  Node node;
  node.id = graph.unused_id(filter.name);
  node.filter = filter.name;
  node.inputs.resize(filter.inputs);
  node.position = position;
  graph.nodes.push_back(std::move(node));
  return graph.nodes.back().id;
}

void remove_node(Graph& graph, const std::string& id) {
  const auto found = std::ranges::find(graph.nodes, id, &Node::id);
  if (found == graph.nodes.end()) return;
  const Node removed = std::move(*found);
  graph.nodes.erase(found);
  if (graph.find(removed.id) != nullptr) return;  // A faulty file used the id twice.

  std::optional<std::string> stand_in = source_of(removed, 0);
  if (stand_in == removed.id) stand_in.reset();
  for (Node& node : graph.nodes) {
    std::ranges::replace(node.inputs, std::optional(removed.id),
                         stand_in == node.id ? std::nullopt : stand_in);
  }
}

std::string obstacle_to_wire(const Graph& graph, const std::string& from, const std::string& to) {
  if (from == to) return "That wire would make a cycle: '" + to + "' cannot read its own result.";
  if (!would_make_cycle(graph, from, to)) return "";
  return "That wire would make a cycle: '" + from + "' already depends on '" + to + "'.";
}

void set_wire(Node& to, int socket, std::optional<std::string> from) {
  to.inputs.resize(std::max(input_sockets(to), socket + 1));
  to.inputs[socket] = std::move(from);
  while (std::cmp_greater(to.inputs.size(), inputs_of_filter(to)) && !to.inputs.back()) to.inputs.pop_back();
}

}  // namespace fuselab
