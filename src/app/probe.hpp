// Lets tests and benchmarks watch the real window. When FUSELAB_UI_STATE names a file, it holds, as JSON,
// where things are on screen, what the lab is doing, and how long edits took to show. Otherwise this does
// nothing.
#pragma once

#include <imgui_internal.h>

#include <chrono>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "app/display.hpp"
#include "app/lab.hpp"
#include "app/window.hpp"

namespace fuselab {

class Probe {
 public:
  Probe();

  [[nodiscard]] bool is_watched() const { return !file_.empty(); }
  // Names a place on screen as "KIND/NAME", for this frame.
  void mark(std::string_view kind, std::string_view name, const ImRect& area);
  void mark_last_item(std::string_view kind, std::string_view name);
  // Tells what a panel shows in this frame, under "shown".
  void report(std::string name, ParamValue value);

  // The moments of a frame, in order.
  void events_polled();
  void edit_submitted(const Lab& lab);
  void interface_built();
  void about_to_swap(const Lab& lab, const Display& display, const Window& window);
  void frame_ended(Lab& lab, const Display& display, const Window& window, double zoom);

 private:
  using Clock = std::chrono::steady_clock;

  // Times run from polling the edit's event to the swap call of the frame that shows it in the fused view.
  struct EditTimes {
    EditNumber edit = 0;
    bool dragged = false;
    Clock::time_point polled;
    std::optional<double> picture_ms, specialised_ms;
    bool same_frame = false;
  };

  struct Place {
    std::string name;
    ImRect area;
  };

  void sample_picture(const Window& window);

  std::string file_;
  std::vector<Place> places_;
  std::vector<std::pair<std::string, ParamValue>> reports_;
  Clock::time_point started_ = Clock::now(), polled_;
  std::optional<Clock::time_point> first_picture_;
  std::deque<EditTimes> edits_;
  std::vector<float> centre_colour_;
  double polled_cpu_ms_ = 0, interface_cpu_ms_ = 0;
  int64_t input_events_ = 0, frames_ = 0;
};

}  // namespace fuselab
