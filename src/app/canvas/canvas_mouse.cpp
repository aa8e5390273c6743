#include "app/canvas/canvas_mouse.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "app/document/selection_edits.hpp"
#include "app/widgets/widgets.hpp"
#include "app/window.hpp"

namespace fuselab {
namespace {

using Part = CanvasHit::Part;
using Kind = CanvasRequest::Kind;

constexpr float wheel_zoom = 1.15F, wheel_pan = 40;
constexpr int wire_segments = 32;

ImRect spanned_by(ImVec2 a, ImVec2 b) { return {ImMin(a, b), ImMax(a, b)}; }

int first_free_socket(const Node& node) {
  for (int socket = 0; socket < input_sockets(node); ++socket) {
    if (!source_of(node, socket)) return socket;
  }
  return 0;
}

CanvasHit hit_on(const CanvasCamera& camera, const Node& node, ImVec2 pixel) {
  const float reach = std::max(11 * camera.scale(), px(2));
  ImRect surroundings = camera.box(node);
  surroundings.Expand(reach);
  if (!surroundings.Contains(pixel)) return {};

  CanvasHit nearest = camera.box(node).Contains(pixel) ? CanvasHit{Part::body, &node, 0} : CanvasHit{};
  float least = reach * reach;
  const auto consider = [&](ImVec2 socket, const CanvasHit& hit) {
    const float distance = ImLengthSqr(socket - pixel);
    if (distance < least) std::tie(nearest, least) = std::pair(hit, distance);
  };
  for (int i = 0; i < input_sockets(node); ++i)
    consider(camera.input_socket(node, i), {Part::input, &node, i});
  if (has_output_socket(node)) consider(camera.output_socket(node), {Part::output, &node, 0});
  return nearest;
}

// The wire as it would be if it were let go here. Anywhere on a node will do.
LooseWire plugged_into(const CanvasHit& hit, LooseWire wire) {
  if (hit.node == nullptr) return wire;
  if (wire.from && input_sockets(*hit.node) > 0) {
    wire.to = {hit.node->id, hit.part == Part::input ? hit.socket : first_free_socket(*hit.node)};
  } else if (!wire.from && has_output_socket(*hit.node)) {
    wire.from = hit.node->id;
  }
  return wire;
}

// Of the wires that pass through `reach` and that `suits`, the one nearest to its middle.
std::optional<InputSocket> nearest_wire(const CanvasScene& scene, const ImRect& reach, const auto& suits) {
  std::optional<InputSocket> nearest;
  float least = FLT_MAX;
  for (const CanvasWire& wire : scene.wires) {
    const WireCurve& curve = wire.curve;
    if (!curve.bounds().Overlaps(reach)) continue;
    const ImVec2 point = ImBezierCubicClosestPoint(curve.from, curve.from + curve.pull, curve.to - curve.pull,
                                                   curve.to, reach.GetCenter(), wire_segments);
    const float distance = ImLengthSqr(point - reach.GetCenter());
    if (distance >= least || !reach.Contains(point) || !suits(wire)) continue;
    nearest = wire.end();
    least = distance;
  }
  return nearest;
}

bool lines_cross(ImVec2 a, ImVec2 b, ImVec2 c, ImVec2 d) {
  const auto is_left = [](ImVec2 from, ImVec2 to, ImVec2 point) {
    return (to.x - from.x) * (point.y - from.y) > (to.y - from.y) * (point.x - from.x);
  };
  return is_left(a, b, c) != is_left(a, b, d) && is_left(c, d, a) != is_left(c, d, b);
}

}  // namespace

CanvasRequest CanvasMouse::follow() {
  ImGui::SetNextItemAllowOverlap();
  ImGui::InvisibleButton("surface", ImMax(camera_.area.GetSize(), {1, 1}), ImGuiButtonFlags_MouseButtonMask_);
  has_pointer_ = ImGui::IsItemHovered() || ImGui::IsItemActive() || ImGui::IsItemDeactivated();
  if (has_pointer_) follow_wheel();

  if (ImGui::IsItemActivated()) return begin_gesture();
  if (!ImGui::IsItemActive()) return end_gesture(std::exchange(gesture_, {}));
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) {
    gesture_ = {};
    lab_.document.revert();
  }
  continue_gesture();
  return {};
}

// Selected nodes lie on top, and then later ones.
CanvasHit CanvasMouse::hit() const {
  const ImVec2 pixel = ImGui::GetMousePos();
  if (!has_pointer_ || !camera_.area.Contains(pixel)) return {};
  CanvasHit top;
  for (const Node& node : std::views::reverse(lab_.graph().nodes)) {
    const CanvasHit found = hit_on(camera_, node, pixel);
    if (found.node != nullptr && lab_.document.is_selected(node.id)) return found;
    if (top.node == nullptr) top = found;
  }
  return top;
}

std::optional<InputSocket> CanvasMouse::wire_under_pointer() const {
  if (!has_pointer_ || hit().node != nullptr) return std::nullopt;
  const ImVec2 pixel = ImGui::GetMousePos();
  return nearest_wire(CanvasScene(camera_, lab_.graph()), {pixel - px(8, 8), pixel + px(8, 8)},
                      [](const CanvasWire&) { return true; });
}

bool CanvasMouse::has_dragged() const {
  return ImGui::GetIO().MouseDragMaxDistanceSqr[button_] >= px(4) * px(4);
}

// A touchpad cannot be told from a wheel, but only fingers scroll sideways and up at once.
void CanvasMouse::follow_wheel() {
  const ImGuiIO& io = ImGui::GetIO();
  if (io.MouseWheel == 0 && io.MouseWheelH == 0) return;
  if (io.MouseWheelH != 0) scrolled_sideways_at_ = ImGui::GetTime();
  const bool by_fingers = ImGui::GetTime() - scrolled_sideways_at_ < 0.5;
  if (!io.KeyCtrl && (lab_.settings().scroll_pans || by_fingers || io.KeyShift)) {
    const bool turned = io.KeyShift && io.MouseWheelH == 0;
    camera_.centre -= (turned ? ImVec2(io.MouseWheel, 0) : ImVec2(io.MouseWheelH, io.MouseWheel)) *
                      wheel_pan / camera_.zoom;
    return;
  }
  const ImVec2 anchor = camera_.to_canvas(io.MousePos);
  camera_.zoom = std::clamp(camera_.zoom * std::pow(wheel_zoom, io.MouseWheel), smallest_canvas_zoom,
                            largest_canvas_zoom);
  camera_.centre += anchor - camera_.to_canvas(io.MousePos);
}

// So that a node or a wire can be taken to a place that is off screen.
void CanvasMouse::pan_at_edges() {
  const ImVec2 pixel = ImGui::GetMousePos();
  const ImVec2 beyond =
      ImClamp(pixel - ImClamp(pixel, camera_.area.Min, camera_.area.Max), px(-80, -80), px(80, 80));
  if (beyond == ImVec2(0, 0)) return;
  camera_.centre += beyond * (10 * std::min(ImGui::GetIO().DeltaTime, 0.03F) / camera_.scale());
  WindowSystem::wake();
}

CanvasRequest CanvasMouse::begin_gesture() {
  const ImGuiIO& io = ImGui::GetIO();
  Document& document = lab_.document;
  const CanvasHit under = hit();
  const ImVec2 point = camera_.to_canvas(io.MousePos);
  button_ = ImGui::GetCurrentContext()->ActiveIdMouseButton;
  const bool extending = io.KeyShift || io.KeyCtrl;
  const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && !extending;

  if (button_ == ImGuiMouseButton_Right && io.KeyCtrl) {
    gesture_ = Cutting{point};
  } else if (button_ != ImGuiMouseButton_Left || ImGui::IsKeyDown(ImGuiKey_Space)) {
    gesture_ = Panning{};
  } else if (under.node == nullptr) {
    if (twice) return {Kind::add_node};
    gesture_ = Boxing{point, extending ? document.selection() : Selection{}};
  } else if (under.part == Part::output) {
    gesture_ = LooseWire{under.node->id, {}, {}};
  } else if (under.part == Part::input) {
    const InputSocket socket{under.node->id, under.socket};
    const std::optional<std::string> source = source_of(*under.node, under.socket);
    const bool wired = source && lab_.graph().find(*source) != nullptr;
    gesture_ = wired ? LooseWire{source, {}, socket} : LooseWire{{}, socket, {}};
  } else if (extending && document.is_selected(under.node->id)) {
    std::erase(document.selection(), under.node->id);
  } else {
    if (!extending && !document.is_selected(under.node->id)) document.selection().clear();
    document.select_too(under.node->id);
    document.commit();  // Undoing the move leaves the nodes selected.
    gesture_ = Moving{point, extending ? "" : under.node->id, {}, {}};
    if (twice) return {Kind::view_node};
  }
  return {};
}

void CanvasMouse::continue_gesture() {
  if (std::holds_alternative<std::monostate>(gesture_) || !has_dragged()) return;
  if (std::holds_alternative<Panning>(gesture_)) {
    camera_.centre -= ImGui::GetIO().MouseDelta / camera_.scale();
    return;
  }
  pan_at_edges();
  if (const auto* boxing = std::get_if<Boxing>(&gesture_)) select_in_box(*boxing);
  if (auto* moving = std::get_if<Moving>(&gesture_)) move_nodes(*moving);
}

CanvasRequest CanvasMouse::end_gesture(const Gesture& gesture) {
  if (const auto* wire = std::get_if<LooseWire>(&gesture)) return drop_wire(*wire);
  if (const auto* moving = std::get_if<Moving>(&gesture)) drop_nodes(*moving);
  if (const auto* boxing = std::get_if<Boxing>(&gesture)) select_in_box(*boxing);
  if (const auto* cutting = std::get_if<Cutting>(&gesture)) {
    const CanvasScene scene(camera_, lab_.graph());
    for (const CanvasWire& wire : scene.wires) {
      if (is_cut(*cutting, wire)) set_wire(*lab_.graph().find(wire.reader->id), wire.socket, std::nullopt);
    }
  }
  if (!std::holds_alternative<Panning>(gesture) || button_ != ImGuiMouseButton_Right || has_dragged())
    return {};

  const Node* clicked = hit().node;
  if (clicked == nullptr) return {Kind::add_node};
  if (!lab_.document.is_selected(clicked->id)) lab_.document.selection().clear();
  lab_.document.select_too(clicked->id);
  return {Kind::node_menu};
}

void CanvasMouse::select_in_box(const Boxing& boxing) {
  const ImRect box = spanned_by(camera_.to_screen(boxing.start), ImGui::GetMousePos());
  lab_.document.selection() = boxing.kept;
  for (const Node& node : lab_.graph().nodes) {
    if (camera_.box(node).Overlaps(box)) lab_.document.select_too(node.id);
  }
}

void CanvasMouse::move_nodes(Moving& moving) {
  Document& document = lab_.document;
  if (!moving.moved && ImGui::GetIO().KeyAlt) unwire_selected(document);
  const ImVec2 pixel = ImClamp(ImGui::GetMousePos(), camera_.area.Min, camera_.area.Max);
  const ImVec2 offset = ImFloor(camera_.to_canvas(pixel) - moving.grip + ImVec2(0.5F, 0.5F));
  move_selected(document, to_position(offset - moving.moved.value_or(ImVec2())));
  moving.moved = offset;

  const Node* node = document.active_node();
  if (node == nullptr || document.selection().size() > 1) return;
  moving.into =
      nearest_wire(CanvasScene(camera_, lab_.graph()), camera_.box(*node),
                   [&](const CanvasWire& wire) { return can_insert(lab_.graph(), *node, wire.end()); });
}

void CanvasMouse::drop_nodes(const Moving& moving) {
  if (!moving.moved && !moving.node.empty()) lab_.document.selection() = {moving.node};
  Node* node = lab_.document.active_node();
  if (node == nullptr || !moving.into || !can_insert(lab_.graph(), *node, *moving.into)) return;
  insert_into_wire(lab_.graph(), *node, *moving.into);
  make_room_for(lab_.graph(), node->id);
}

CanvasRequest CanvasMouse::drop_wire(const LooseWire& held) {
  if (!has_dragged()) return {};
  Graph& graph = lab_.graph();
  const auto plug = [&](const InputSocket& socket, const std::optional<std::string>& from) {
    if (Node* node = graph.find(socket.node)) set_wire(*node, socket.index, from);
  };

  const CanvasHit under = hit();
  const LooseWire wire = plugged_into(under, held);
  if (wire.from && wire.to) {
    if (const std::string obstacle = obstacle_to_wire(graph, *wire.from, wire.to->node); !obstacle.empty()) {
      lab_.refuse(obstacle);
      return {};
    }
    // Moved to a taken socket of the same node, the wire changes places with the one there.
    const bool swapping = wire.unplugged && wire.unplugged->node == wire.to->node && under.node != nullptr;
    if (wire.unplugged)
      plug(*wire.unplugged, swapping ? source_of(*under.node, wire.to->index) : std::nullopt);
    plug(*wire.to, wire.from);
  } else if (wire.unplugged) {
    plug(*wire.unplugged, std::nullopt);
  } else if (under.node == nullptr && camera_.area.Contains(ImGui::GetMousePos())) {
    return {Kind::add_node, wire};
  }
  return {};
}

bool CanvasMouse::is_cut(const Cutting& cutting, const CanvasWire& wire) const {
  const ImVec2 start = camera_.to_screen(cutting.start), end = ImGui::GetMousePos();
  const auto point = [&](int i) { return wire.curve.at(static_cast<float>(i) / wire_segments); };
  for (int i = 0; i < wire_segments; ++i) {
    if (lines_cross(start, end, point(i), point(i + 1))) return true;
  }
  return false;
}

bool CanvasMouse::is_lifted(const CanvasWire& wire) const {
  const auto* loose = std::get_if<LooseWire>(&gesture_);
  return loose != nullptr && loose->unplugged == wire.end();
}

std::optional<ImU32> CanvasMouse::highlight_of(const CanvasWire& wire) const {
  const auto* moving = std::get_if<Moving>(&gesture_);
  if (moving != nullptr && moving->into == wire.end()) return palette::accent;
  const auto* cutting = std::get_if<Cutting>(&gesture_);
  if (cutting != nullptr && is_cut(*cutting, wire)) return palette::bad;
  return std::nullopt;
}

void CanvasMouse::draw_gesture() const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (const auto* wire = std::get_if<LooseWire>(&gesture_)) {
    draw_loose_wire(*wire);
  } else if (const auto* cutting = std::get_if<Cutting>(&gesture_)) {
    list.AddLine(camera_.to_screen(cutting->start), ImGui::GetMousePos(), palette::bad, px(1));
  } else if (const auto* boxing = std::get_if<Boxing>(&gesture_)) {
    const ImRect box = spanned_by(camera_.to_screen(boxing->start), ImGui::GetMousePos());
    list.AddRectFilled(box.Min, box.Max, ImGui::GetColorU32(palette::accent, 0.1F));
    list.AddRect(box.Min, box.Max, palette::accent, 0, 0, px(1));
  } else if (const CanvasHit under = hit(); under.part == Part::input) {
    draw_socket_highlight(camera_, camera_.input_socket(*under.node, under.socket), palette::text);
  } else if (under.part == Part::output) {
    draw_socket_highlight(camera_, camera_.output_socket(*under.node), palette::text);
  }
}

void CanvasMouse::draw_loose_wire(const LooseWire& held) const {
  const LooseWire wire = plugged_into(hit(), held);
  const Node* from = wire.from ? lab_.graph().find(*wire.from) : nullptr;
  const Node* to = wire.to ? lab_.graph().find(wire.to->node) : nullptr;
  ImVec2 start = ImGui::GetMousePos(), end = start;
  const bool leaving = from == to;  // The pointer is still on the node at which the wire began.
  if (from != nullptr && (held.from || !leaving)) start = camera_.output_socket(*from);
  if (to != nullptr && wire.to && (held.to || !leaving)) end = camera_.input_socket(*to, wire.to->index);

  ImU32 colour = palette::accent;
  if (from != nullptr && to != nullptr && !leaving) {
    const std::string obstacle = obstacle_to_wire(lab_.graph(), from->id, to->id);
    if (!obstacle.empty()) {
      colour = palette::bad;
      show_tooltip(obstacle);
    }
  }
  draw_wire(camera_, camera_.wire(start, end), colour);
  draw_socket_highlight(camera_, start, colour);
  draw_socket_highlight(camera_, end, colour);
}

}  // namespace fuselab
