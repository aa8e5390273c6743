// What each node asked for while a graph was lowered. With it, exported code can lower the node again at
// launch.
#pragma once

#include <map>
#include <span>

#include "compiler/pipeline_builder.hpp"
#include "graph/graph.hpp"

namespace fuselab {

struct LoweringTrace {
  struct Step {
    Stage stage;
    uint64_t identity = 0;  // That of Adder::unshared().
    StageId id = -1;        // In the finished pipeline; -1 if nothing uses it.
  };

  // Both are by node. Loads and stores are no steps.
  std::map<std::string, std::vector<Step>> steps;
  std::map<std::string, std::vector<Picture>> inputs;
};

// As lower(), but stages with values of their own stay apart where they happen to be equal.
Pipeline lower_traced(const Graph& graph, std::span<const ImageInfo> inputs, Depth depth,
                      LoweringTrace& trace);

}  // namespace fuselab
