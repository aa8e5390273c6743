// Loads and checks the graph that a command line names.
#include "cli/graph_source.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "graph/chain.hpp"
#include "graph/graph_json.hpp"
#include "graph/validate.hpp"

namespace fuselab::cli {
namespace {

constexpr size_t most_problems_shown = 10;

bool can_run(const Graph& graph) {
  try {
    return !evaluation_order(graph, graph.ids_of(output_filter)).empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Graph GraphSource::load(const Console& console) const {
  if (!given()) throw UsageError("name a graph, with --graph FILE or --chain TEXT");
  Graph graph = file ? load_graph(*file) : parse_chain(chain.value_or(""));
  for (const std::string& setting : settings) apply_setting(graph, setting);

  const std::vector<Problem> problems = find_problems(graph);
  if (problems.empty()) return graph;
  std::vector<std::string> lines;
  for (const Problem& problem : std::span(problems).first(std::min(problems.size(), most_problems_shown))) {
    lines.push_back(problem.message);
  }
  if (problems.size() > lines.size())
    lines.push_back("and " + std::to_string(problems.size() - lines.size()) + " more");
  const std::string report = file.value_or("the chain") + ": " + joined(lines, "\n  ");
  if (!can_run(graph)) throw Error(report);
  console.note(report + "\n  No output depends on that, so the rest of the graph runs.");
  return graph;
}

}  // namespace fuselab::cli
