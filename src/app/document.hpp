// The open graph, its file and its undo history.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace fuselab {

// Whether a file that was named or dropped is a graph, and not an image.
bool is_graph_file(const std::filesystem::path& path);

// Panels change graph() freely, and commit() turns all that changed since its last call into one step of
// undo.
class Document {
 public:
  // `file` is empty for a graph that has none yet.
  explicit Document(Graph graph = {}, std::filesystem::path file = {});

  [[nodiscard]] Graph& graph() { return graph_; }
  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] std::string name() const;

  void commit();
  [[nodiscard]] bool can_undo() const { return !past_.empty(); }
  [[nodiscard]] bool can_redo() const { return !future_.empty(); }
  void undo() { step(past_, future_); }
  void redo() { step(future_, past_); }

  [[nodiscard]] bool has_unsaved_work() const;
  void save_as(const std::filesystem::path& file);

 private:
  void step(std::vector<Graph>& from, std::vector<Graph>& to);

  Graph graph_, committed_, saved_;
  std::vector<Graph> past_, future_;
  std::filesystem::path file_;
};

}  // namespace fuselab
