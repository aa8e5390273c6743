#include "app/canvas_drawing.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "app/units.hpp"
#include "app/widgets.hpp"

namespace fuselab {
namespace {

constexpr float corner_radius = 7, socket_radius = 4.5F;
constexpr float smallest_zoom_with_text = 0.4F;

void stroke_wire(const CanvasCamera& camera, ImVec2 from, ImVec2 to, ImU32 colour, float thickness) {
  const ImVec2 pull(std::max(std::abs(to.x - from.x) / 2, 20 * camera.scale()), 0);
  ImGui::GetWindowDrawList()->AddBezierCubic(from, from + pull, to - pull, to, colour, thickness);
}

// The members' boxes and the wires between them, all grown by `margin`. Unlike a convex hull, this shape
// never takes in a stranger that stands between two members.
void fill_hull(const CanvasCamera& camera, const std::vector<const Node*>& members, float margin,
               ImU32 colour) {
  for (const Node* node : members) {
    ImRect box = camera.box(*node);
    box.Expand(margin);
    ImGui::GetWindowDrawList()->AddRectFilled(box.Min, box.Max, colour,
                                              corner_radius * camera.scale() + margin);
    for (int socket = 0; socket < input_sockets(*node); ++socket) {
      const std::optional<std::string> id = source_of(*node, socket);
      const auto source = std::ranges::find_if(members, [&](const Node* member) { return member->id == id; });
      if (source == members.end()) continue;
      stroke_wire(camera, camera.output_socket(**source), camera.input_socket(*node, socket), colour,
                  2 * margin + 4 * camera.scale());
    }
  }
}

// The second line of a node: what it is set to.
std::string summary_of(const Node& node) {
  if (node.bypass) return "bypassed";
  if (node.filter == input_filter) {
    return node.path.empty() ? "test image" : std::filesystem::path(node.path).filename().string();
  }
  const FilterSpec* filter = find_filter(node.filter);
  if (filter == nullptr || !node.id.starts_with(node.filter)) return node.filter;
  if (filter->params.empty()) return "";
  const ParamSpec& first = filter->params.front();
  if (first.kind == ParamKind::choice && param_value(node, first) == first.default_value) return "";
  return (first.name == node.filter ? "" : first.name + " ") + format_param(param_value(node, first));
}

void draw_socket(const CanvasCamera& camera, ImVec2 centre, bool filled) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddCircleFilled(centre, socket_radius * camera.scale(), palette::dim);
  if (!filled) list.AddCircleFilled(centre, (socket_radius - 1.5F) * camera.scale(), palette::canvas);
}

void draw_problem_mark(const CanvasCamera& camera, ImVec2 centre) {
  ImGui::GetWindowDrawList()->AddCircleFilled(centre, 8 * camera.scale(), palette::warning);
  draw_text(centre, {0.5F, 0.5F}, "!", {palette::well, Font::bold, std::max(small_text * camera.zoom, 4.0F)});
}

void draw_eye(const CanvasCamera& camera, ImVec2 centre) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddEllipse(centre, ImVec2(6.5F, 4) * camera.scale(), palette::accent, 0, 0, 1.2F * camera.scale());
  list.AddCircleFilled(centre, 2 * camera.scale(), palette::accent);
}

}  // namespace

void draw_canvas_background(const CanvasCamera& camera) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(camera.area.Min, camera.area.Max, palette::canvas);

  float pitch = 30 * camera.scale();
  while (pitch < px(24)) pitch *= 2;
  const ImVec2 offset = camera.to_screen({0, 0}) - camera.area.Min;
  const ImVec2 first = camera.area.Min + ImVec2(std::fmod(offset.x, pitch), std::fmod(offset.y, pitch));
  const auto columns = static_cast<int>(camera.area.GetWidth() / pitch) + 2;
  const auto rows = static_cast<int>(camera.area.GetHeight() / pitch) + 2;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const ImVec2 dot = ImFloor(first + ImVec2(static_cast<float>(column), static_cast<float>(row)) * pitch);
      list.AddRectFilled(dot, dot + px(1, 1), palette::hovered);
    }
  }
}

void draw_kernel_hulls(const CanvasCamera& camera, const Graph& graph, const RunReport& fused) {
  // A node may be split between kernels, as a blur's two passes can be. Its hulls then lie one inside
  // another.
  std::map<std::string, int> hulls_to_come;
  for (const KernelReport& kernel : fused.kernels) {
    for (const std::string& id : kernel.nodes) ++hulls_to_come[id];
  }

  for (size_t index = 0; index < fused.kernels.size(); ++index) {
    std::vector<const Node*> members;
    int inner_hulls = 0;
    for (const std::string& id : fused.kernels[index].nodes) {
      inner_hulls = std::max(inner_hulls, --hulls_to_come[id]);
      if (const Node* node = graph.find(id)) members.push_back(node);
    }
    if (members.empty()) continue;

    const ImU32 colour = palette::kernel(index);
    const float margin = std::round(static_cast<float>(8 + 4 * std::min(inner_hulls, 2)) * camera.scale());
    fill_hull(camera, members, margin + px(1), palette::tint(palette::canvas, colour, 0.6F));
    fill_hull(camera, members, margin, palette::tint(palette::canvas, colour, 0.16F));
    if (camera.zoom < smallest_zoom_with_text) continue;

    const ImRect first = camera.box(*members.front());
    const bool below = inner_hulls > 0;  // The next kernel's name may stand above this node.
    const ImVec2 position(first.Min.x, below ? first.Max.y + margin + px(3) : first.Min.y - margin - px(3));
    draw_text(position, {0, below ? 0.0F : 1.0F}, "kernel " + std::to_string(index + 1),
              {colour, Font::bold, small_text * std::max(camera.zoom, 0.85F)});
  }
}

void draw_wire(const CanvasCamera& camera, ImVec2 from, ImVec2 to, ImU32 colour) {
  stroke_wire(camera, from, to, colour, std::max(1.8F * camera.scale(), 1.0F));
}

void draw_node(const CanvasCamera& camera, const Node& node, const NodeLook& look) {
  const ImRect box = camera.box(node);
  const float scale = camera.scale();
  ImRect reach = box;
  reach.Expand(10 * scale);
  if (!reach.Overlaps(camera.area)) return;

  ImU32 outline = look.hovered ? palette::faint : palette::outline;
  if (look.has_problem) outline = palette::warning;
  if (look.selected) outline = palette::accent;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(box.Min, box.Max, node.bypass ? palette::panel : palette::raised, corner_radius * scale);
  list.AddRect(box.Min, box.Max, outline, corner_radius * scale, 0, px(look.selected ? 2 : 1));

  if (camera.zoom >= smallest_zoom_with_text) {
    const TextStyle title{node.bypass ? palette::faint : palette::text, Font::bold,
                          normal_text * camera.zoom};
    const TextStyle detail{palette::dim, Font::regular, small_text * camera.zoom};
    const std::string summary = summary_of(node);
    const ImVec2 start(box.Min.x + 13 * scale, box.GetCenter().y);
    const float room = box.GetWidth() - 22 * scale;
    const ImVec2 title_at = start - ImVec2(0, summary.empty() ? 0 : 9 * scale);
    draw_text(title_at, {0, 0.5F}, shortened(node.id, room - (look.viewed ? 16 * scale : 0), title), title);
    draw_text(start + ImVec2(0, 10 * scale), {0, 0.5F}, shortened(summary, room, detail), detail);
    if (look.viewed) draw_eye(camera, {box.Max.x - 17 * scale, title_at.y});
  }

  for (int socket = 0; socket < input_sockets(node); ++socket) {
    draw_socket(camera, camera.input_socket(node, socket), source_of(node, socket).has_value());
  }
  if (has_output_socket(node)) draw_socket(camera, camera.output_socket(node), true);
  if (look.has_problem) draw_problem_mark(camera, box.GetTR() + ImVec2(-3, 2) * scale);
}

void draw_socket_highlight(const CanvasCamera& camera, ImVec2 socket, ImU32 colour) {
  ImGui::GetWindowDrawList()->AddCircleFilled(socket, (socket_radius + 2) * camera.scale(), colour);
}

}  // namespace fuselab
