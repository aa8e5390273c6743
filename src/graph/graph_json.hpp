// Graph files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "graph/graph.hpp"

namespace fuselab {

// Throws for text that is no graph, with line and column. A graph with unknown filters or bad values is
// returned whole, so that the window can mark them; find_problems() lists those.
Graph parse_graph(std::string_view json);
// Writes every parameter, defaults too.
std::string format_graph(const Graph& graph);

// Among Graph::extra: what the window compares. app/document/view_state.hpp has its form.
constexpr const char* view_key = "view";

// Replaces the name of each file that the graph uses: images, parameters that are paths, and those of its
// view.
void change_paths(Graph& graph,
                  const std::function<std::filesystem::path(const std::filesystem::path&)>& change);

// Errors name the file. Image paths are relative to the graph in the file, and absolute in memory.
Graph load_graph(const std::filesystem::path& path);
void save_graph(const Graph& graph, const std::filesystem::path& path);

}  // namespace fuselab
