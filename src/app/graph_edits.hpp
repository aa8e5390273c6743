// The changes that the node canvas makes to a graph.
#pragma once

#include <optional>
#include <string>

#include "graph/graph.hpp"

namespace fuselab {

// The filter's inputs, or more if a faulty file wired more.
int input_sockets(const Node& node);
bool has_output_socket(const Node& node);
bool can_bypass(const Node& node);

// The id of the node that is wired into this socket, if any.
std::optional<std::string> source_of(const Node& node, int socket);

// Returns the new node's id.
std::string add_node(Graph& graph, const FilterSpec& filter, Position position);
// Its readers are wired to its first input, which heals a chain.
void remove_node(Graph& graph, const std::string& id);

// Why there can be no wire from `from` into `to`; empty if there can.
std::string obstacle_to_wire(const Graph& graph, const std::string& from, const std::string& to);
// With no `from`, removes the socket's wire.
void set_wire(Node& to, int socket, std::optional<std::string> from);

}  // namespace fuselab
