// Where the node canvas's nodes, sockets and wires lie on screen.
#pragma once

#include <imgui_internal.h>

#include "app/graph_edits.hpp"
#include "app/graph_layout.hpp"
#include "app/theme.hpp"

namespace fuselab {

struct CanvasCamera {
  ImRect area;    // On screen.
  ImVec2 centre;  // The point of the canvas in the middle of the area.
  float zoom = 1;

  // Pixels for each unit of the canvas.
  [[nodiscard]] float scale() const { return zoom * ImGui::GetStyle().FontScaleDpi; }
  [[nodiscard]] ImVec2 to_screen(ImVec2 point) const { return area.GetCenter() + (point - centre) * scale(); }
  [[nodiscard]] ImVec2 to_canvas(ImVec2 pixel) const { return centre + (pixel - area.GetCenter()) / scale(); }

  [[nodiscard]] ImRect box(const Node& node) const {
    const Position position = node.position.value_or(Position{});
    const ImVec2 corner = ImFloor(to_screen({position.x, position.y}));
    return {corner, corner + ImFloor(ImVec2(node_width, node_height) * scale())};
  }

  [[nodiscard]] ImVec2 input_socket(const Node& node, int socket) const {
    const ImRect rect = box(node);
    const float share = static_cast<float>(socket + 1) / static_cast<float>(input_sockets(node) + 1);
    return {rect.Min.x, rect.Min.y + rect.GetHeight() * share};
  }

  [[nodiscard]] ImVec2 output_socket(const Node& node) const {
    const ImRect rect = box(node);
    return {rect.Max.x, rect.GetCenter().y};
  }
};

}  // namespace fuselab
