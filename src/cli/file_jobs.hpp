// Which files `apply` reads and writes. All of it is settled, and checked, before any image is loaded.
#pragma once

#include <filesystem>
#include <vector>

#include "cli/commands.hpp"
#include "engine/batch.hpp"

namespace fuselab::cli {

// Input nodes beyond the given files take the images that the graph file names.
std::vector<std::filesystem::path> bind_inputs(const std::vector<std::filesystem::path>& files,
                                               const Graph& graph);

// Throws if the folder to write this file in does not exist.
void check_folder_of(const std::filesystem::path& output);

// Makes the output folders. Throws if the files do not match the graph, or one would be overwritten by
// mistake.
std::vector<FileJob> plan_file_jobs(const ApplyOptions& options, const Graph& graph);

}  // namespace fuselab::cli
