// How the node canvas looks. Nothing here reads the mouse or changes the graph.
#pragma once

#include "app/canvas_camera.hpp"
#include "backend/backend.hpp"

namespace fuselab {

struct NodeLook {
  bool selected = false, hovered = false, viewed = false, has_problem = false;
};

void draw_canvas_background(const CanvasCamera& camera);
// A coloured hull around the nodes of each kernel.
void draw_kernel_hulls(const CanvasCamera& camera, const Graph& graph, const RunReport& fused);
void draw_wire(const CanvasCamera& camera, ImVec2 from, ImVec2 to, ImU32 colour);
void draw_node(const CanvasCamera& camera, const Node& node, const NodeLook& look);
void draw_socket_highlight(const CanvasCamera& camera, ImVec2 socket, ImU32 colour);

}  // namespace fuselab
