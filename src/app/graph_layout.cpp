#include "app/graph_layout.hpp"

#include <algorithm>
#include <limits>

namespace fuselab {
namespace {

constexpr float column_pitch = node_width + 38;
constexpr float node_room = node_height + 36, wire_room = 28;

// For each node, the indices of the nodes that it reads.
using Sources = std::vector<std::vector<int>>;

Sources sources_of(const Graph& graph) {
  Sources sources;
  for (const Node& node : graph.nodes) {
    std::vector<int>& list = sources.emplace_back();
    for (const std::optional<std::string>& id : node.inputs) {
      const Node* source = id ? graph.find(*id) : nullptr;
      if (source != nullptr) list.push_back(static_cast<int>(source - graph.nodes.data()));
    }
  }
  return sources;
}

// One more than the highest column among the node's sources. `columns` starts at -1.
int find_column(int node, const Sources& sources, std::vector<int>& columns) {
  if (columns[node] >= 0) return columns[node];
  columns[node] = 0;  // A cycle ends here.
  int column = 0;
  for (const int source : sources[node]) column = std::max(column, find_column(source, sources, columns) + 1);
  return columns[node] = column;
}

// A node, or a wire from it that crosses a later column.
struct Item {
  int node = 0;
  float centre = 0, room = 0;
};

// Moves items apart until none overlap, keeping their order and their mean.
void spread(std::vector<Item>& items) {
  std::ranges::stable_sort(items, {}, &Item::centre);
  float pushed = 0;
  for (size_t i = 1; i < items.size(); ++i) {
    const float lowest = items[i - 1].centre + (items[i - 1].room + items[i].room) / 2;
    pushed += std::max(lowest - items[i].centre, 0.0F);
    items[i].centre = std::max(items[i].centre, lowest);
  }
  for (Item& item : items) item.centre -= pushed / static_cast<float>(items.size());
}

std::vector<Position> layered_positions(const Graph& graph) {
  const Sources sources = sources_of(graph);
  const int count = static_cast<int>(sources.size());
  std::vector<int> columns(count, -1), last_reader(count, 0);
  for (int node = 0; node < count; ++node) {
    const int column = find_column(node, sources, columns);
    for (const int source : sources[node]) last_reader[source] = std::max(last_reader[source], column);
  }

  std::vector<Position> positions(count);
  std::vector<float> lanes(count, 0);  // The height at which each node's result has been travelling.
  const int last_column = std::ranges::max(columns);
  for (int column = 0; column <= last_column; ++column) {
    std::vector<Item> items;
    for (int node = 0; node < count; ++node) {
      if (columns[node] < column && column < last_reader[node]) {
        items.push_back({node, lanes[node] - 1, wire_room});  // Where it ties with a node, a wire goes above.
      } else if (columns[node] == column) {
        items.push_back({node, sources[node].empty() ? 0 : lanes[sources[node].front()], node_room});
      }
    }
    spread(items);
    // A lone wire stays level, and the nodes give way.
    const auto is_wire = [&](const Item& item) { return columns[item.node] != column; };
    const auto wire = std::ranges::find_if(items, is_wire);
    const float shift = wire == items.end() ? 0 : lanes[wire->node] - wire->centre;
    for (const Item& item : items) {
      lanes[item.node] = item.centre + shift;
      if (!is_wire(item))
        positions[item.node] = {static_cast<float>(column) * column_pitch, lanes[item.node]};
    }
  }
  return positions;
}

}  // namespace

void place_new_nodes(Graph& graph) {
  if (graph.nodes.empty()) return;
  const std::vector<Position> positions = layered_positions(graph);

  std::optional<float> free_from;
  float top = std::numeric_limits<float>::max();
  for (size_t i = 0; i < positions.size(); ++i) {
    if (const std::optional<Position>& placed = graph.nodes[i].position) {
      free_from = std::max(free_from.value_or(placed->y), placed->y + node_room);
    } else {
      top = std::min(top, positions[i].y);
    }
  }
  for (size_t i = 0; i < positions.size(); ++i) {
    if (graph.nodes[i].position) continue;
    graph.nodes[i].position = Position{positions[i].x, positions[i].y - top + free_from.value_or(0)};
  }
}

void arrange_all_nodes(Graph& graph) {
  for (Node& node : graph.nodes) node.position.reset();
  place_new_nodes(graph);
}

}  // namespace fuselab
