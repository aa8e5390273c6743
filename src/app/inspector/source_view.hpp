// Source files one after another, with line numbers and simple colours. Only the lines in sight cost time.
#pragma once

#include <imgui_internal.h>

#include <optional>
#include <vector>

#include "engine/inspecting/inspection.hpp"

namespace fuselab {

class SourceView {
 public:
  // The same files keep their place, and others start at the top. A path that ends in .ptx is coloured as
  // PTX.
  void show(std::vector<SourceFile> files);
  void draw(const char* id, const ImRect& area);

  [[nodiscard]] const std::vector<SourceFile>& files() const { return files_; }
  // The one at the top, if there are any.
  [[nodiscard]] size_t file_in_sight() const { return file_in_sight_; }
  void go_to(size_t file) { wanted_file_ = file; }

 private:
  struct Line {
    size_t file = 0;
    int number = 0;  // 0 for the file's heading.
    size_t start = 0, length = 0;
  };

  std::vector<SourceFile> files_;
  std::vector<Line> lines_;
  size_t longest_ = 0, file_in_sight_ = 0;
  std::optional<size_t> wanted_file_;
};

}  // namespace fuselab
