// Gives nodes their places on the canvas: columns from left to right, with room for the wires that skip one.
#pragma once

#include "graph/graph.hpp"

namespace fuselab {

// In canvas units. A node's position is its top left corner.
constexpr float node_width = 112, node_height = 52;

// Nodes that have a position keep it, and the others go below them. Any graph will do, faulty ones too.
void place_new_nodes(Graph& graph);
void arrange_all_nodes(Graph& graph);

}  // namespace fuselab
