// A node graph as a plain value. It may be unfinished or wrong: validate.hpp says how.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/catalog.hpp"

namespace fuselab {

struct Position {
  float x = 0, y = 0;

  bool operator==(const Position&) const = default;
};

// Keys of a graph file that this version does not know, each with its value as JSON text.
using ExtraKeys = std::map<std::string, std::string>;

// Where the user overrules the planner, by the names in plan_choices.hpp. What is missing is left to it.
using PlanChoices = std::map<std::string, ParamValue, std::less<>>;

struct Node {
  std::string id, filter;
  std::vector<std::optional<std::string>> inputs;         // Node ids; none where a socket has no wire.
  std::map<std::string, ParamValue, std::less<>> params;  // A missing one takes its default.
  bool bypass = false;
  std::optional<Position> position;
  std::string path;  // The image that an input node last showed.
  std::string note;  // The user's own words, shown beside the node.
  PlanChoices plan;
  ExtraKeys extra;

  bool operator==(const Node&) const = default;
};

// The values that the filters see: as stored, or converted from sRGB to linear light and back.
enum class Space { stored, linear };

struct Graph {
  std::vector<Node> nodes;
  Space space = Space::stored;
  PlanChoices plan;
  ExtraKeys extra;

  [[nodiscard]] Node* find(std::string_view id);
  [[nodiscard]] const Node* find(std::string_view id) const;
  // The ids of the nodes with this filter, in the graph's order.
  [[nodiscard]] std::vector<std::string> ids_of(std::string_view filter) const;
  // `filter`, or else `filter2`, `filter3` and so on: the first that no node has.
  [[nodiscard]] std::string unused_id(std::string_view filter) const;

  bool operator==(const Graph&) const = default;
};

// The node's own value, or the default.
const ParamValue& param_value(const Node& node, const ParamSpec& param);

}  // namespace fuselab
