// The column beside the viewer that shows a lesson's step, and the Lessons menu.
#pragma once

#include "app/lessons/lesson_player.hpp"
#include "app/menu_bar.hpp"

namespace fuselab {

class LessonPanel {
 public:
  LessonPanel(Lab& lab, FileCommands& files, LessonPlayer& player, Probe& probe)
      : lab_(lab), files_(files), player_(player), probe_(probe) {}

  // Takes the left of `area` if a lesson is open, and returns the rest.
  ImRect draw(const ImRect& area);
  // The parameters and the timings give way where the picture would have too little room.
  [[nodiscard]] bool shows_side_column() const;
  Command menu();

 private:
  [[nodiscard]] float zoom() const { return player_.presenting ? 1.1F : 1; }
  void open(const std::string& name_or_path, size_t step = 0);
  std::function<void()> draw_heading(const lessons::Lesson& lesson);
  void draw_step(const lessons::Lesson& lesson);
  std::function<void()> draw_buttons(const lessons::Lesson& lesson);

  Lab& lab_;
  FileCommands& files_;
  LessonPlayer& player_;
  Probe& probe_;
  bool has_room_for_side_ = true;
  std::optional<bool> side_wanted_;       // None until the user says.
  const lessons::Step* drawn_ = nullptr;  // Another one starts from its top.
};

}  // namespace fuselab
