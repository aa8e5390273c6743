// Looking up the nodes and parameters of a graph.
#include "graph/graph.hpp"

#include <algorithm>
#include <unordered_set>

namespace fuselab {

Node* Graph::find(std::string_view id) {
  const auto found = std::ranges::find(nodes, id, &Node::id);
  return found == nodes.end() ? nullptr : &*found;
}

const Node* Graph::find(std::string_view id) const {
  const auto found = std::ranges::find(nodes, id, &Node::id);
  return found == nodes.end() ? nullptr : &*found;
}

std::vector<std::string> Graph::ids_of(std::string_view filter) const {
  std::vector<std::string> ids;
  for (const Node& node : nodes) {
    if (node.filter == filter) ids.push_back(node.id);
  }
  return ids;
}

std::string Graph::unused_id(std::string_view filter) const {
  std::unordered_set<std::string_view> taken;
  for (const Node& node : nodes) {
    if (node.id.starts_with(filter)) taken.insert(node.id);
  }
  std::string id(filter);
  for (int number = 2; taken.contains(id); ++number) id = std::string(filter) + std::to_string(number);
  return id;
}

const ParamValue& param_value(const Node& node, const ParamSpec& param) {
  const auto found = node.params.find(param.name);
  return found == node.params.end() ? param.default_value : found->second;
}

}  // namespace fuselab
