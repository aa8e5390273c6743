// The changes that the node canvas makes to a graph.
#pragma once

#include <optional>
#include <string>

#include "graph/graph.hpp"

namespace fuselab {

// An input socket, and so also the wire that ends in it.
struct InputSocket {
  std::string node;
  int index = 0;

  bool operator==(const InputSocket&) const = default;
};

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

// Whether the node is free to go into that wire: nothing reads it, and its first input has no other source.
bool can_insert(const Graph& graph, const Node& node, const InputSocket& wire);
// The wire then leads into the node's first input, and the node into what the wire led to.
void insert_into_wire(Graph& graph, Node& node, const InputSocket& wire);
// All that read `source` then read the new node, which reads `source`.
void insert_after(Graph& graph, Node& node, const std::string& source);

}  // namespace fuselab
