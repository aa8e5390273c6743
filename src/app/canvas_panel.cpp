#include "app/canvas_panel.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "app/canvas_drawing.hpp"
#include "app/widgets.hpp"

namespace fuselab {
namespace {

constexpr float smallest_zoom = 0.1F, largest_zoom = 2.5F, wheel_step = 1.15F;
constexpr ImVec2 node_size(node_width, node_height);

ImRect around(ImVec2 point) { return {point - px(4, 4), point + px(4, 4)}; }

int first_free_socket(const Node& node) {
  for (int socket = 0; socket < input_sockets(node); ++socket) {
    if (!source_of(node, socket)) return socket;
  }
  return 0;
}

// `wanted`, or the nearest place below it where a node covers no other.
Position free_position(const Graph& graph, Position wanted) {
  const auto is_in_the_way = [&](const Node& node) {
    return node.position && std::abs(node.position->x - wanted.x) < node_width + 10 &&
           std::abs(node.position->y - wanted.y) < node_height + 20;
  };
  for (int tries = 0; tries < 100 && std::ranges::any_of(graph.nodes, is_in_the_way); ++tries) wanted.y += 12;
  return wanted;
}

}  // namespace

void CanvasPanel::arrange() {
  arrange_all_nodes(lab_.graph());
  frame_all();
}

void CanvasPanel::delete_selected() {
  if (const auto id = std::exchange(lab_.selected, std::nullopt)) remove_node(lab_.graph(), *id);
}

void CanvasPanel::bypass_selected() {
  Node* node = lab_.selected_node();
  if (node != nullptr && (can_bypass(*node) || node->bypass)) node->bypass = !node->bypass;
}

void CanvasPanel::view_selected() {
  lab_.pinned = lab_.pinned == lab_.selected ? std::nullopt : lab_.selected;
}

void CanvasPanel::draw(const ImRect& area) {
  begin_panel("canvas", area, {0, 0}, no_scrolling);
  const bool resized = area.GetSize() != camera_.area.GetSize();
  const bool another_graph = std::exchange(framed_graph_, lab_.graphs_opened()) != lab_.graphs_opened();
  camera_.area = area;
  if (std::exchange(framing_, false) || another_graph || (resized && !camera_moved_)) fit_camera();

  ImGui::SetNextItemAllowOverlap();
  ImGui::InvisibleButton("surface", ImMax(area.GetSize(), {1, 1}),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle);
  probe_.mark_last_item("panel", "canvas");
  const bool hovered = ImGui::IsItemHovered(), held = ImGui::IsItemActive();
  if (hovered) follow_wheel();

  const Hit hit = hovered || held || ImGui::IsItemDeactivated() ? hit_test(ImGui::GetMousePos()) : Hit{};
  if (ImGui::IsItemActivated()) {
    begin_gesture(hit);
  } else if (held && !ImGui::IsKeyPressed(ImGuiKey_Escape)) {
    continue_gesture();
  } else {
    const auto ended = std::exchange(gesture_, {});
    if (const auto* wire = std::get_if<LooseWire>(&ended); wire != nullptr && !held) drop_wire(*wire, hit);
  }

  if (hovered && ImGui::IsMouseReleased(ImGuiMouseButton_Right) && hit.node != nullptr) {
    lab_.selected = hit.node->id;
    ImGui::OpenPopup("node");
  } else if (hovered && ImGui::IsMouseReleased(ImGuiMouseButton_Right)) {
    open_filter_menu();
  }

  draw_graph(hit);
  draw_buttons();
  draw_menus();  // Last, as they add and remove nodes, which `hit` points into.
  ImGui::EndChild();
}

CanvasPanel::Hit CanvasPanel::hit_test(ImVec2 pixel) const {
  if (!camera_.area.Contains(pixel)) return {};
  const float reach = std::max(11 * camera_.scale(), px(4));
  for (const Node& node : std::views::reverse(lab_.graph().nodes)) {
    Hit nearest;
    float nearest_distance = reach * reach;
    const auto consider = [&](ImVec2 socket, const Hit& hit) {
      const float distance = ImLengthSqr(socket - pixel);
      if (distance < nearest_distance) std::tie(nearest, nearest_distance) = std::pair(hit, distance);
    };
    for (int i = 0; i < input_sockets(node); ++i)
      consider(camera_.input_socket(node, i), {Hit::Part::input, &node, i});
    if (has_output_socket(node)) consider(camera_.output_socket(node), {Hit::Part::output, &node, 0});
    if (nearest.node != nullptr) return nearest;
    if (camera_.box(node).Contains(pixel)) return {Hit::Part::body, &node, 0};
  }
  return {};
}

void CanvasPanel::fit_camera() {
  camera_moved_ = false;
  if (lab_.graph().nodes.empty()) return;
  ImRect bounds(FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX);
  for (const Node& node : lab_.graph().nodes) {
    const Position position = node.position.value_or(Position{});
    bounds.Add(ImRect(position.x, position.y, position.x + node_width, position.y + node_height));
  }
  const ImVec2 room =
      (camera_.area.GetSize() - px(40, 96)) / ImGui::GetStyle().FontScaleDpi / bounds.GetSize();
  camera_.zoom = std::clamp(std::min(room.x, room.y), smallest_zoom, 1.2F);
  camera_.centre = bounds.GetCenter() - ImVec2(0, px(14)) / camera_.scale();  // Clear of the buttons.
}

void CanvasPanel::follow_wheel() {
  const ImGuiIO& io = ImGui::GetIO();
  if (io.MouseWheel == 0 && io.MouseWheelH == 0) return;
  const ImVec2 anchor = camera_.to_canvas(io.MousePos);
  camera_.zoom = std::clamp(camera_.zoom * std::pow(wheel_step, io.MouseWheel), smallest_zoom, largest_zoom);
  camera_.centre += anchor - camera_.to_canvas(io.MousePos) - ImVec2(io.MouseWheelH * 40 / camera_.zoom, 0);
  camera_moved_ = true;
}

void CanvasPanel::begin_gesture(const Hit& hit) {
  const bool left = ImGui::IsMouseClicked(ImGuiMouseButton_Left);
  const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
  if (!left || hit.node == nullptr) {
    gesture_ = Panning{};
    if (twice) open_filter_menu();
  } else if (hit.part == Hit::Part::output) {
    gesture_ = LooseWire{hit.node->id, {}, {}};
  } else if (hit.part == Hit::Part::input) {
    const InputSocket socket{hit.node->id, hit.socket};
    const std::optional<std::string> source = source_of(*hit.node, hit.socket);
    const bool wired = source && lab_.graph().find(*source) != nullptr;
    gesture_ = wired ? LooseWire{source, {}, socket} : LooseWire{{}, socket, {}};
  } else {
    lab_.selected = hit.node->id;
    const Position corner = hit.node->position.value_or(Position{});
    gesture_ = MovingNode{camera_.to_canvas(ImGui::GetMousePos()) - ImVec2(corner.x, corner.y)};
    if (twice) view_selected();
  }
}

void CanvasPanel::continue_gesture() {
  const ImGuiIO& io = ImGui::GetIO();
  if (std::holds_alternative<Panning>(gesture_) && io.MouseDelta != ImVec2(0, 0)) {
    camera_.centre -= io.MouseDelta / camera_.scale();
    camera_moved_ = true;
  }
  const auto* moving = std::get_if<MovingNode>(&gesture_);
  Node* node = lab_.selected_node();
  if (moving != nullptr && node != nullptr && ImGui::IsMouseDragging(ImGuiMouseButton_Left, px(3))) {
    const ImVec2 corner =
        camera_.to_canvas(ImClamp(io.MousePos, camera_.area.Min, camera_.area.Max)) - moving->grip;
    node->position = Position{std::round(corner.x), std::round(corner.y)};
  }
}

// The wire as it would be if it were let go here. Anywhere on a node will do.
CanvasPanel::LooseWire CanvasPanel::plugged_into(const Hit& hit, LooseWire wire) {
  if (hit.node == nullptr) return wire;
  if (wire.from && input_sockets(*hit.node) > 0) {
    wire.to = {hit.node->id, hit.part == Hit::Part::input ? hit.socket : first_free_socket(*hit.node)};
  } else if (!wire.from && has_output_socket(*hit.node)) {
    wire.from = hit.node->id;
  }
  return wire;
}

void CanvasPanel::drop_wire(const LooseWire& held, const Hit& hit) {
  const bool only_clicked = ImGui::GetIO().MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] < px(6) * px(6);
  if (only_clicked) return;
  Graph& graph = lab_.graph();
  const auto plug = [&](const InputSocket& socket, const std::optional<std::string>& from) {
    if (Node* node = graph.find(socket.node)) set_wire(*node, socket.index, from);
  };

  const LooseWire wire = plugged_into(hit, held);
  if (wire.from && wire.to) {
    const std::string obstacle = obstacle_to_wire(graph, *wire.from, wire.to->node);
    if (!obstacle.empty()) return lab_.complain(obstacle);
    if (wire.unplugged) plug(*wire.unplugged, std::nullopt);
    plug(*wire.to, wire.from);
  } else if (wire.unplugged) {
    plug(*wire.unplugged, std::nullopt);
  } else if (hit.node == nullptr && camera_.area.Contains(ImGui::GetMousePos())) {
    show_filter_menu(ImGui::GetMousePos(), wire);
  }
}

void CanvasPanel::draw_graph(const Hit& hit) {
  draw_canvas_background(camera_);
  const std::optional<Timing>& fused = lab_.results().timings.fused;
  if (fused && !fused->report.generic && lab_.error().empty()) {
    draw_kernel_hulls(camera_, lab_.graph(), fused->report);
  }
  draw_wires();

  const std::vector<Problem> problems = lab_.problems();
  const std::optional<std::string> viewed = lab_.viewed();
  for (const Node& node : lab_.graph().nodes) {
    const auto problem = std::ranges::find(problems, node.id, &Problem::node);
    const NodeLook look{node.id == lab_.selected, &node == hit.node, node.id == viewed,
                        problem != problems.end()};
    draw_node(camera_, node, look);
    if (look.hovered && look.has_problem && !ImGui::IsAnyMouseDown()) show_tooltip(problem->message);

    probe_.mark("node", node.id, camera_.box(node));
    probe_.mark("out", node.id, around(camera_.output_socket(node)));
    for (int i = 0; i < input_sockets(node); ++i) {
      probe_.mark("in" + std::to_string(i), node.id, around(camera_.input_socket(node, i)));
    }
  }

  if (const auto* wire = std::get_if<LooseWire>(&gesture_)) {
    draw_loose_wire(*wire, hit);
  } else if (hit.part == Hit::Part::input) {
    draw_socket_highlight(camera_, camera_.input_socket(*hit.node, hit.socket), palette::text);
  } else if (hit.part == Hit::Part::output) {
    draw_socket_highlight(camera_, camera_.output_socket(*hit.node), palette::text);
  }
}

void CanvasPanel::draw_wires() {
  const auto* loose = std::get_if<LooseWire>(&gesture_);
  for (const Node& node : lab_.graph().nodes) {
    for (int socket = 0; socket < input_sockets(node); ++socket) {
      const std::optional<std::string> id = source_of(node, socket);
      const Node* source = id ? lab_.graph().find(*id) : nullptr;
      if (source == nullptr || (loose != nullptr && loose->unplugged == InputSocket{node.id, socket}))
        continue;
      const bool idle = node.bypass && socket > 0;
      draw_wire(camera_, camera_.output_socket(*source), camera_.input_socket(node, socket),
                idle ? palette::outline : palette::dim);
    }
  }
}

void CanvasPanel::draw_loose_wire(const LooseWire& held, const Hit& hit) {
  const LooseWire wire = plugged_into(hit, held);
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
  draw_wire(camera_, start, end, colour);
  draw_socket_highlight(camera_, start, colour);
  draw_socket_highlight(camera_, end, colour);
}

void CanvasPanel::draw_buttons() {
  ImGui::SetCursorScreenPos(camera_.area.Min + px(8, 8));
  if (ImGui::Button("+ Add node")) show_filter_menu(camera_.area.GetCenter(), {});
  probe_.mark_last_item("button", "Add node");
  item_tooltip("Or press A, or right-click the canvas.");

  const float right = camera_.area.Max.x - button_width("Arrange") - button_width("Frame all") - px(10);
  ImGui::SetCursorScreenPos({right, camera_.area.Min.y + px(8)});
  if (toggle_button("Arrange", false)) arrange();
  probe_.mark_last_item("button", "Arrange");
  ImGui::SameLine(0, px(2));
  if (toggle_button("Frame all", false)) frame_all();
}

void CanvasPanel::draw_menus() {
  if (std::exchange(filter_menu_asked_, false)) {
    const ImVec2 mouse = ImGui::GetMousePos();
    show_filter_menu(camera_.area.Contains(mouse) ? mouse : camera_.area.GetCenter(), {});
  }
  if (const FilterSpec* filter = filter_menu_.draw(probe_)) add_chosen_node(*filter);

  if (!ImGui::BeginPopup("node")) return;
  if (const Node* node = lab_.selected_node()) {
    if (ImGui::MenuItem("View", "V", lab_.viewed() == node->id)) view_selected();
    if (ImGui::MenuItem("Bypass", "B", node->bypass, can_bypass(*node))) bypass_selected();
    if (ImGui::MenuItem("Delete", "Delete")) delete_selected();
  }
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

void CanvasPanel::show_filter_menu(ImVec2 pixel, LooseWire wire) {
  new_node_centre_ = camera_.to_canvas(pixel);
  new_node_wire_ = std::move(wire);
  filter_menu_.open(pixel);
}

void CanvasPanel::add_chosen_node(const FilterSpec& filter) {
  Graph& graph = lab_.graph();
  const ImVec2 corner = ImFloor(new_node_centre_ - node_size / 2);
  const std::string id = add_node(graph, filter, free_position(graph, {corner.x, corner.y}));
  lab_.selected = id;

  Node& added = graph.nodes.back();
  if (!camera_.area.Contains(camera_.box(added))) frame_all();
  if (new_node_wire_.from && filter.inputs > 0) set_wire(added, 0, new_node_wire_.from);
  if (const std::optional<InputSocket>& socket = new_node_wire_.to; socket && has_output_socket(added)) {
    if (Node* reader = graph.find(socket->node)) set_wire(*reader, socket->index, id);
  }
}

}  // namespace fuselab
