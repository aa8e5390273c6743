// How the node canvas looks. Nothing here reads the mouse or changes the graph, and what is off screen is
// skipped.
#pragma once

#include <span>
#include <unordered_map>

#include "app/canvas/canvas_camera.hpp"
#include "backend/backend.hpp"

namespace fuselab {

struct CanvasWire {
  const Node *source = nullptr, *reader = nullptr;
  int socket = 0;
  WireCurve curve;

  [[nodiscard]] InputSocket end() const { return {reader->id, socket}; }
};

// A graph as it lies on screen. It points into the graph, so it holds until a node is added or removed.
struct CanvasScene {
  CanvasScene(const CanvasCamera& camera, const Graph& graph);

  std::unordered_map<std::string_view, const Node*> nodes;
  std::vector<CanvasWire> wires;  // Those on screen.
};

struct NodeLook {
  bool selected = false, active = false, hovered = false, viewed = false, has_problem = false;
  ImTextureID thumbnail = 0;
  Size thumbnail_size;
  std::vector<std::string> measured;  // What it measured, in short.
};

// Where a kernel's number is written.
struct KernelLabel {
  size_t kernel = 0;
  ImRect area;
};

void draw_canvas_background(const CanvasCamera& camera);
// A coloured hull around the nodes of each kernel.
std::vector<KernelLabel> draw_kernel_hulls(const CanvasCamera& camera, const CanvasScene& scene,
                                           const RunReport& fused);
void draw_wire(const CanvasCamera& camera, const WireCurve& curve, ImU32 colour, bool bold = false);
void draw_note(const CanvasCamera& camera, const Node& node);
void draw_node(const CanvasCamera& camera, const Node& node, const NodeLook& look);
void draw_socket_highlight(const CanvasCamera& camera, ImVec2 socket, ImU32 colour);

}  // namespace fuselab
