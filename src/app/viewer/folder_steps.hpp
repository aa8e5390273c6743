// Steps the first input through its folder, and keeps files that are paired with it by name in step.
#pragma once

#include <future>

#include "app/lab.hpp"
#include "engine/task_queue.hpp"

namespace fuselab {

class FolderSteps {
 public:
  explicit FolderSteps(Lab& lab) : lab_(lab) {}

  [[nodiscard]] bool can_step() const { return !input_path().empty(); }
  void step(int steps) { steps_ += steps; }
  // In every frame. Partners follow the input however it came to its neighbour, so undo keeps them paired
  // too.
  void follow();
  // Whether the reference may still be that of another image.
  [[nodiscard]] bool is_busy() const {
    return listing_.valid() || steps_ != 0 || input_path() != paired_input_;
  }
  // Empty unless the input has moved on, and the reference could not follow.
  [[nodiscard]] std::string warning() const;

 private:
  struct Move {
    std::string from, to;
    std::map<std::string, std::string> partners;  // Those that follow, by the path that each had.
    std::string news, error;
  };

  [[nodiscard]] std::string input_path() const;
  std::vector<std::string*> compared_files();
  void note_new_pairs();
  void start(Move move, int steps);
  void finish(const Move& move);

  Lab& lab_;
  int steps_ = 0, graph_ = 0;
  std::string paired_input_;
  std::map<std::string, std::string> inputs_of_;  // By compared file, the input that it was chosen for.
  std::future<Move> listing_;
  TaskQueue tasks_;
};

}  // namespace fuselab
