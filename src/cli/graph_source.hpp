// The GRAPH of a command line: --graph or --chain, and any number of --set.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "graph/graph.hpp"

namespace fuselab::cli {

struct GraphSource {
  std::optional<std::string> file, chain;
  std::vector<std::string> settings;

  [[nodiscard]] bool given() const { return file || chain; }

  // Throws with every problem if the outputs cannot be computed. Problems elsewhere in the graph are noted.
  [[nodiscard]] Graph load(const Console& console) const;
};

}  // namespace fuselab::cli
