// The pictures: staged beside fused, or fused alone, with one zoom and pan, and the verdict on them.
#pragma once

#include <functional>

#include "app/pane_painter.hpp"
#include "app/probe.hpp"

namespace fuselab {

// One picture on screen. Lengths are Dear ImGui's.
struct ShownPane {
  bool is_viewed_node = false;  // It is the result that the timings describe.
  Mode mode = Mode::fused;
  Size size;       // Of the picture.
  ImRect area;     // Where it shows, to which drawing is clipped.
  ImVec2 corner;   // Of its first pixel.
  float zoom = 1;  // The side of one of its pixels.
};

class ViewerPanel {
 public:
  ViewerPanel(Lab& lab, const Display& display, Probe& probe) : lab_(lab), display_(display), probe_(probe) {}

  // Fills the well under the toolbar, for ViewMode::grid and ViewMode::sweep.
  std::function<void(ViewMode, const ImRect& well)> draw_sheet;
  // Draws over each picture, under its labels.
  std::function<void(const ShownPane&)> draw_overlay;

  void draw(const ImRect& area);
  // Fills the textures that draw() laid out. It comes later, so that it has this frame's edit.
  void paint();

  // From that mode, it goes back to B alone.
  void toggle_mode(ViewMode mode) { lab_.view.mode = lab_.view.mode == mode ? ViewMode::single : mode; }
  void fit() { camera_.reset(); }
  void zoom_to(float zoom);
  // Device pixels for each pixel of the picture.
  [[nodiscard]] float zoom() const { return camera().zoom; }

 private:
  struct Camera {
    float zoom = 1;
    ImVec2 centre{0.5F, 0.5F};  // The point in the middle of the pane, as a share of the picture's size.
  };

  [[nodiscard]] ImVec2 picture_size() const;
  [[nodiscard]] Camera camera() const;
  [[nodiscard]] float fitting_zoom() const;
  void zoom_about(ImVec2 from_middle, float zoom);

  void draw_toolbar(const ImRect& area);
  void draw_view_choice();
  void draw_pane(Mode view, const ImRect& area);
  void follow_mouse(const ImRect& pane);
  void draw_messages(const ImRect& area);

  Lab& lab_;
  const Display& display_;
  Probe& probe_;
  PerMode<PanePainter> painters_;
  ImVec2 pane_pixels_{1, 1};
  std::optional<Camera> camera_;  // None while the picture is fitted to its pane.
};

}  // namespace fuselab
