// What the mouse and the touchpad do on the node canvas: select, move, wire, cut, pan and zoom.
#pragma once

#include <variant>

#include "app/canvas/canvas_drawing.hpp"
#include "app/lab.hpp"

namespace fuselab {

constexpr float smallest_canvas_zoom = 0.03F, largest_canvas_zoom = 2.5F;

// What is under the pointer.
struct CanvasHit {
  enum class Part { nothing, body, input, output };

  Part part = Part::nothing;
  const Node* node = nullptr;
  int socket = 0;
};

// The hand holds the end that is missing. The graph stays as it is until the wire is let go.
struct LooseWire {
  std::optional<std::string> from;
  std::optional<InputSocket> to;
  std::optional<InputSocket> unplugged;  // Where its loose end was before.
};

// What a gesture leaves for the panel to do.
struct CanvasRequest {
  enum class Kind { nothing, add_node, node_menu, view_node };

  Kind kind = Kind::nothing;
  LooseWire wire{};  // That the new node is to take.
};

class CanvasMouse {
 public:
  CanvasMouse(Lab& lab, CanvasCamera& camera) : lab_(lab), camera_(camera) {}

  // Lays an item over the camera's area, and acts on what the hand does there.
  CanvasRequest follow();
  // The selection box, the knife or the loose wire, over the nodes.
  void draw_gesture() const;

  [[nodiscard]] CanvasHit hit() const;
  [[nodiscard]] std::optional<InputSocket> wire_under_pointer() const;
  [[nodiscard]] bool is_lifted(const CanvasWire& wire) const;
  // The colour of a wire that letting go would change.
  [[nodiscard]] std::optional<ImU32> highlight_of(const CanvasWire& wire) const;

 private:
  // Their points are on the canvas, so they hold while it pans.
  struct Panning {};
  struct Boxing {
    ImVec2 start;
    Selection kept;
  };
  struct Moving {
    ImVec2 grip;
    std::string node;
    std::optional<ImVec2> moved;  // None while it may still be a click.
    std::optional<InputSocket> into;
  };
  struct Cutting {
    ImVec2 start;
  };
  using Gesture = std::variant<std::monostate, Panning, Boxing, Moving, LooseWire, Cutting>;

  void follow_wheel();
  void pan_at_edges();
  CanvasRequest begin_gesture();
  void continue_gesture();
  CanvasRequest end_gesture(const Gesture& gesture);

  void select_in_box(const Boxing& boxing);
  void move_nodes(Moving& moving);
  void drop_nodes(const Moving& moving);
  CanvasRequest drop_wire(const LooseWire& held);
  void draw_loose_wire(const LooseWire& held) const;
  [[nodiscard]] bool is_cut(const Cutting& cutting, const CanvasWire& wire) const;
  [[nodiscard]] bool has_dragged() const;

  Lab& lab_;
  CanvasCamera& camera_;
  Gesture gesture_;
  ImGuiMouseButton button_ = ImGuiMouseButton_Left;  // That began the gesture.
  bool has_pointer_ = false;
  double scrolled_sideways_at_ = -1;
};

}  // namespace fuselab
