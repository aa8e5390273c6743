// The first pass: from a graph to stages. Everything that affects rounding is settled here.
#pragma once

#include <span>
#include <string>

#include "compiler/pipeline.hpp"
#include "graph/graph.hpp"

namespace fuselab {

// `inputs` bind to the graph's input nodes in order. `depths` has one entry for each output node.
// Throws an Error that names the node, for a graph that cannot run.
Pipeline lower(const Graph& graph, std::span<const ImageInfo> inputs, std::span<const Depth> depths);

// The same, with every output at one depth.
Pipeline lower(const Graph& graph, std::span<const ImageInfo> inputs, Depth depth);

// Makes grey outputs colour images with equal channels, as a display or a benchmark's peers have them.
void spread_grey_outputs(Pipeline& pipeline);

// The result of one node, for display. Tables that `previous` already holds are shared, not made again.
Pipeline lower_for_screen(const Graph& graph, std::span<const ImageInfo> inputs, const std::string& node,
                          const Pipeline* previous = nullptr);

}  // namespace fuselab
