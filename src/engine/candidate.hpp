// Something to look at, score or time: the result of one node of a graph, with all that it takes to make it.
#pragma once

#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "graph/graph.hpp"
#include "graph/user_filters.hpp"

namespace fuselab {

struct Candidate {
  std::string label;
  Graph graph;
  std::vector<SharedImage> inputs;  // One for each input node, in order.
  std::string node;
  Mode mode = Mode::fused;
  int filters_version = catalog_version();  // With a filter reloaded, the same graph is another candidate.

  bool operator==(const Candidate&) const = default;
};

// An image as it is: a graph of one input node.
Candidate candidate_of_image(std::string label, SharedImage image);

bool is_image(const Candidate& candidate);
// That of its first input's file, or 8 bits.
Depth depth_of(const Candidate& candidate);

// Returns the new node's id.
std::string append_node(Graph& graph, std::string_view filter, const std::vector<std::string>& inputs,
                        decltype(Node::params) params = {});

// Less what changes no pixel, so that moving a node starts no work.
Graph without_layout(Graph graph);

// The graph with one output, which is that node or shows it.
Graph graph_ending_at(Graph graph, const std::string& node);

// Its one output is what saving the candidate at this depth would write.
Job job_of(const Candidate& candidate, Depth depth);
// At its own depth.
Job job_of(const Candidate& candidate);
// As the window draws it, and so times it.
Job screen_job_of(const Candidate& candidate);

// Equal for pipelines that make the same pixels and reports from the same images, as before and after adding
// an unwired node.
uint64_t fingerprint_of(const Pipeline& pipeline);

}  // namespace fuselab
