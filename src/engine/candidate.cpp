#include "engine/candidate.hpp"

#include <utility>

#include "compiler/lower.hpp"
#include "core/hash.hpp"

namespace fuselab {

Candidate candidate_of_image(std::string label, SharedImage image) {
  Candidate candidate{std::move(label), {}, {std::move(image)}, {}};
  candidate.node = append_node(candidate.graph, input_filter, {});
  return candidate;
}

bool is_image(const Candidate& candidate) {
  return candidate.graph.nodes.size() == 1 && candidate.inputs.size() == 1;
}

Depth depth_of(const Candidate& candidate) { return counts_of(candidate.inputs).depth; }

std::string append_node(Graph& graph, std::string_view filter, const std::vector<std::string>& inputs,
                        decltype(Node::params) params) {
  Node node;
  node.id = graph.unused_id(filter);
  node.filter = filter;
  node.inputs.assign(inputs.begin(), inputs.end());
  node.params = std::move(params);
  return graph.nodes.emplace_back(std::move(node)).id;
}

Graph without_layout(Graph graph) {
  for (Node& node : graph.nodes) {
    node.position.reset();
    node.note.clear();
  }
  return graph;
}

Graph graph_ending_at(Graph graph, const std::string& node) {
  std::erase_if(graph.nodes,
                [&](const Node& other) { return other.filter == output_filter && other.id != node; });
  if (graph.ids_of(output_filter).empty()) append_node(graph, output_filter, {node});
  return graph;
}

Job job_of(const Candidate& candidate, Depth depth) {
  const Graph graph = graph_ending_at(candidate.graph, candidate.node);
  return {std::make_shared<const Pipeline>(lower(graph, infos_of(candidate.inputs), depth)),
          candidate.inputs};
}

Job job_of(const Candidate& candidate) { return job_of(candidate, depth_of(candidate)); }

Job screen_job_of(const Candidate& candidate) {
  return {std::make_shared<const Pipeline>(
              lower_for_screen(candidate.graph, infos_of(candidate.inputs), candidate.node)),
          candidate.inputs};
}

uint64_t fingerprint_of(const Pipeline& pipeline) {
  Hasher hasher;
  hasher.add(pipeline.shape);
  for (const Stage& stage : pipeline.stages) {
    hasher.add(stage.content);
    for (const int node : stage.nodes) hasher.add(pipeline.node_ids[node]);
  }
  return hasher.value();
}

}  // namespace fuselab
