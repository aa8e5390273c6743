// Which files `apply` reads and writes. All of it is settled, and checked, before any image is loaded.
#pragma once

#include <filesystem>
#include <vector>

#include "cli/commands.hpp"

namespace fuselab::cli {

// One run of the graph: a file for each input node and for each output node.
struct FileJob {
  std::vector<std::filesystem::path> inputs, outputs;
};

// Makes the output folders. Throws if the files do not match the graph, or one would be overwritten by
// mistake.
std::vector<FileJob> plan_file_jobs(const ApplyOptions& options, const Graph& graph);

}  // namespace fuselab::cli
