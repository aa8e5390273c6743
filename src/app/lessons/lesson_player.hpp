// The open lesson and its step: puts the step's scene into the lab, and has its figures measured.
#pragma once

#include "app/document/file_commands.hpp"
#include "engine/lessons/figures.hpp"
#include "engine/session/study.hpp"

namespace fuselab {

class LessonPlayer {
 public:
  LessonPlayer(Lab& lab, FileCommands& files);

  bool presenting = false;

  // Throws before anything has changed if it cannot be read. It asks about unsaved work, and `next` follows.
  void open(const std::string& name_or_path, size_t step = 0, const std::function<void()>& next = {});
  // The graph stays.
  void close();
  // What the user changed since the last step is one undo away.
  void go_to(size_t step);
  void measure_again();

  // Once a frame. Opening another graph ends the lesson.
  void poll();

  // Null if none is open.
  [[nodiscard]] const lessons::Lesson* lesson() const { return lesson_.get(); }
  [[nodiscard]] size_t step() const { return step_; }
  // Of this step's figures.
  [[nodiscard]] const lessons::Results& results() const { return results_; }

 private:
  struct Question {
    std::shared_ptr<const lessons::Lesson> lesson;
    size_t step = 0;
    // The trials that have ended, so that an edit costs only the one that it cancels. The worker's alone.
    std::shared_ptr<lessons::Results> begun;

    bool operator==(const Question&) const = default;
  };

  void show_scene(size_t step, bool keeps_history);

  Lab& lab_;
  FileCommands& files_;
  std::shared_ptr<const lessons::Lesson> lesson_;
  size_t step_ = 0;
  int graphs_opened_ = 0;    // When the scene was shown.
  std::string users_image_;  // That they put in place of the test image.
  bool has_edits_ = false;   // Of the user's, in the graph or in its history.
  lessons::Results results_;
  std::map<size_t, lessons::Results> finished_;  // By step.
  std::map<size_t, std::shared_ptr<lessons::Results>> begun_;
  Study<Question, lessons::Results> study_;
};

}  // namespace fuselab
