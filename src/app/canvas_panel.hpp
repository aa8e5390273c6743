// The node canvas: what the mouse does to nodes and wires. canvas_drawing.hpp has their looks.
#pragma once

#include <variant>

#include "app/canvas_camera.hpp"
#include "app/filter_menu.hpp"
#include "app/probe.hpp"

namespace fuselab {

class CanvasPanel {
 public:
  CanvasPanel(Lab& lab, Probe& probe) : lab_(lab), probe_(probe) {}

  void draw(const ImRect& area);

  // Commands, for menus and keys. Those on the selected node do nothing when there is none.
  void open_filter_menu() { filter_menu_asked_ = true; }
  void frame_all() { framing_ = true; }
  void arrange();
  void delete_selected();
  void bypass_selected();
  void view_selected();

 private:
  struct InputSocket {
    std::string node;
    int index = 0;

    bool operator==(const InputSocket&) const = default;
  };

  // What is under the pointer.
  struct Hit {
    enum class Part { nothing, body, input, output };

    Part part = Part::nothing;
    const Node* node = nullptr;
    int socket = 0;
  };

  struct Panning {};
  struct MovingNode {
    ImVec2 grip;  // From the selected node's corner, in canvas units.
  };
  // The hand holds the end that is missing. The graph stays as it is until the wire is let go.
  struct LooseWire {
    std::optional<std::string> from;
    std::optional<InputSocket> to;
    std::optional<InputSocket> unplugged;  // Where its loose end was before.
  };

  [[nodiscard]] Hit hit_test(ImVec2 pixel) const;
  [[nodiscard]] static LooseWire plugged_into(const Hit& hit, LooseWire wire);

  void fit_camera();
  void follow_wheel();
  void begin_gesture(const Hit& hit);
  void continue_gesture();
  void drop_wire(const LooseWire& held, const Hit& hit);

  void draw_graph(const Hit& hit);
  void draw_wires();
  void draw_loose_wire(const LooseWire& held, const Hit& hit);
  void draw_buttons();
  void draw_menus();
  void show_filter_menu(ImVec2 pixel, LooseWire wire);
  void add_chosen_node(const FilterSpec& filter);

  Lab& lab_;
  Probe& probe_;
  CanvasCamera camera_;
  bool framing_ = true;
  bool camera_moved_ = false;  // Until the user moves it, it frames the graph anew when the panel is resized.
  int framed_graph_ = 0;
  std::variant<std::monostate, Panning, MovingNode, LooseWire> gesture_;

  FilterMenu filter_menu_;
  bool filter_menu_asked_ = false;
  ImVec2 new_node_centre_;
  LooseWire new_node_wire_;
};

}  // namespace fuselab
