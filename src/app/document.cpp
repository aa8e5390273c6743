#include "app/document.hpp"

#include <utility>

#include "core/text.hpp"
#include "graph/graph_json.hpp"

namespace fuselab {
namespace {

Graph without_images(Graph graph) {
  for (Node& node : graph.nodes) node.path.clear();
  return graph;
}

}  // namespace

bool is_graph_file(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".json";
}

Document::Document(Graph graph, std::filesystem::path file)
    : graph_(std::move(graph)), committed_(graph_), saved_(graph_), file_(std::move(file)) {}

std::string Document::name() const { return file_.empty() ? "Untitled" : file_.filename().string(); }

void Document::commit() {
  if (graph_ == committed_) return;
  past_.push_back(std::exchange(committed_, graph_));
  future_.clear();
}

void Document::step(std::vector<Graph>& from, std::vector<Graph>& to) {
  commit();
  if (from.empty()) return;
  to.push_back(std::move(graph_));
  graph_ = committed_ = std::move(from.back());
  from.pop_back();
}

bool Document::has_unsaved_work() const {
  if (graph_ == saved_) return false;
  // Trying an example on a photo is no work to ask about.
  return !file_.empty() || without_images(graph_) != without_images(saved_);
}

void Document::save_as(const std::filesystem::path& file) {
  save_graph(graph_, file);
  saved_ = graph_;
  file_ = file;
}

}  // namespace fuselab
