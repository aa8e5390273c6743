#include "app/document/graph_edits.hpp"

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

bool can_bypass(const Node& node) { return inputs_of_filter(node) > 0 && has_output_socket(node); }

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

bool can_insert(const Graph& graph, const Node& node, const InputSocket& wire) {
  const Node* reader = graph.find(wire.node);
  const std::optional<std::string> source = reader != nullptr ? source_of(*reader, wire.index) : std::nullopt;
  if (!source || !can_bypass(node) || source_of(node, 0).value_or(*source) != *source) return false;
  const auto reads_it = [&](const Node& other) { return std::ranges::count(other.inputs, node.id) > 0; };
  return std::ranges::none_of(graph.nodes, reads_it) && !would_make_cycle(graph, node.id, wire.node);
}

void insert_into_wire(Graph& graph, Node& node, const InputSocket& wire) {
  Node& reader = *graph.find(wire.node);
  set_wire(node, 0, source_of(reader, wire.index));
  set_wire(reader, wire.index, node.id);
}

void insert_after(Graph& graph, Node& node, const std::string& source) {
  if (has_output_socket(node)) {
    for (Node& reader : graph.nodes) std::ranges::replace(reader.inputs, std::optional(source), node.id);
  }
  set_wire(node, 0, source);
}

}  // namespace fuselab
