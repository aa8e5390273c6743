#include "app/canvas/canvas_drawing.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "app/widgets/units.hpp"
#include "app/widgets/widgets.hpp"

namespace fuselab {
namespace {

constexpr float corner_radius = 7, socket_radius = 4.5F;
constexpr float smallest_zoom_with_text = 0.4F;
constexpr float smallest_zoom_with_details = 0.55F, smallest_zoom_with_name = 0.24F;
constexpr float text_inset = 10;

void stroke_wire(const WireCurve& curve, ImU32 colour, float thickness) {
  ImGui::GetWindowDrawList()->AddBezierCubic(curve.from, curve.from + curve.pull, curve.to - curve.pull,
                                             curve.to, colour, thickness);
}

// The members' boxes and the wires between them, all grown by `margin`. Unlike a convex hull, this shape
// never takes in a stranger that stands between two members.
void fill_hull(const CanvasCamera& camera, std::span<const Node* const> members,
               std::span<const WireCurve> wires, float margin, ImU32 colour) {
  for (const Node* node : members) {
    ImRect box = camera.box(*node);
    box.Expand(margin);
    if (!camera.shows(box, 0)) continue;
    ImGui::GetWindowDrawList()->AddRectFilled(box.Min, box.Max, colour,
                                              corner_radius * camera.scale() + margin);
  }
  for (const WireCurve& wire : wires) stroke_wire(wire, colour, 2 * margin + 4 * camera.scale());
}

// The kernels that begin at one node, and its outermost hull.
struct KernelNames {
  std::vector<size_t> kernels;
  float margin = 0;
};

void draw_kernel_names(const CanvasCamera& camera, const Node& node, const KernelNames& names,
                       std::vector<KernelLabel>& labels) {
  const ImRect box = camera.box(node);
  if (camera.zoom < smallest_zoom_with_text || !camera.shows(box, 40)) return;
  ImVec2 position(box.Min.x, box.Min.y - names.margin - px(2));
  for (const size_t kernel : names.kernels) {
    const char* lead =
        kernel != names.kernels.front() ? " " : (names.kernels.size() > 1 ? "kernels " : "kernel ");
    const std::string text = lead + std::to_string(kernel + 1);
    const TextStyle style{palette::kernel(kernel), Font::bold, small_text * camera.zoom};
    draw_text(position, {0, 1}, text, style);
    const ImVec2 size = text_size(text, style);
    labels.push_back({kernel, {position.x, position.y - size.y, position.x + size.x, position.y}});
    position.x += size.x;
    if (position.x > box.Max.x) break;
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
  const ParamValue& value = param_value(node, first);
  if (first.name == border_param && value == first.default_value) return "";
  // A choice or a text speaks for itself.
  return (first.name == node.filter || !first.is_number() ? "" : first.name + " ") + format_param(value);
}

void draw_socket(const CanvasCamera& camera, ImVec2 centre, bool filled, bool needed = true) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddCircleFilled(centre, socket_radius * camera.scale(),
                       filled || needed ? palette::dim : palette::faint);
  if (!filled) list.AddCircleFilled(centre, (socket_radius - 1.5F) * camera.scale(), palette::canvas);
}

void draw_problem_mark(const CanvasCamera& camera, ImVec2 centre) {
  ImGui::GetWindowDrawList()->AddCircleFilled(centre, 8 * camera.scale(), palette::warning);
  draw_text(centre, {0.5F, 0.5F}, "!", {palette::well, Font::bold, std::max(small_text * camera.zoom, 4.0F)});
}

// It straddles the lower edge of a node that overrules the planner.
void draw_plan_tag(const CanvasCamera& camera, const ImRect& box, const PlanChoices& choices) {
  const TextStyle style{palette::well, Font::bold, (small_text - 2) * camera.zoom};
  const std::string text =
      camera.zoom < smallest_zoom_with_details
          ? ""
          : shortened(describe_choices(choices), box.GetWidth() - 16 * camera.scale(), style);
  const ImVec2 centre(box.GetCenter().x, box.Max.y);
  const ImVec2 half = ImVec2(text.empty() ? box.GetWidth() / 4 : text_size(text, style).x / 2, 0) +
                      ImVec2(6, 7) * camera.scale();
  ImGui::GetWindowDrawList()->AddRectFilled(centre - half, centre + half, palette::accent, half.y);
  if (!text.empty()) draw_text(centre, {0.5F, 0.5F}, text, style);
}

void draw_eye(const CanvasCamera& camera, ImVec2 centre) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddEllipse(centre, ImVec2(6.5F, 4) * camera.scale(), palette::accent, 0, 0, 1.2F * camera.scale());
  list.AddCircleFilled(centre, 2 * camera.scale(), palette::accent);
}

void draw_thumbnail(const CanvasCamera& camera, const ImRect& well, const NodeLook& look, bool faded) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(well.Min, well.Max, palette::well);
  if (look.thumbnail == 0) return;
  const ImVec2 size(static_cast<float>(look.thumbnail_size.width),
                    static_cast<float>(look.thumbnail_size.height));
  const ImVec2 ratio = well.GetSize() / size;
  ImVec2 bars = ImFloor((well.GetSize() - ImMax(size * std::min(ratio.x, ratio.y), {1, 1})) / 2);
  if (bars.x + bars.y < 2 * camera.scale()) bars = {0, 0};  // So thin a bar would look like a fault.
  list.AddImage(look.thumbnail, well.Min + bars, well.Max - bars, {0, 0}, {1, 1},
                IM_COL32(255, 255, 255, faded ? 90 : 255));
}

void draw_node_text(const CanvasCamera& camera, const Node& node, const NodeLook& look, const ImRect& header,
                    const std::optional<ImRect>& well) {
  const float scale = camera.scale(), room = header.GetWidth() - 2 * text_inset * scale;
  const TextStyle title{node.bypass ? palette::faint : palette::text, Font::bold, normal_text * camera.zoom};
  const TextStyle detail{palette::dim, Font::regular, small_text * camera.zoom};
  const TextStyle measured{palette::good, Font::regular, (small_text - 1) * camera.zoom};
  const bool measured_in_header = !look.measured.empty() && !well;
  const std::string second = measured_in_header ? look.measured.front() : summary_of(node);

  const ImVec2 start(header.Min.x + text_inset * scale, header.GetCenter().y);
  const ImVec2 title_at = start - ImVec2(0, second.empty() ? 0 : 8 * scale);
  draw_text(title_at, {0, 0.5F}, shortened(node.id, room - (look.viewed ? 16 * scale : 0), title), title);
  draw_text(start + ImVec2(0, 9 * scale), {0, 0.5F}, shortened(second, room, detail),
            measured_in_header ? measured : detail);
  if (look.viewed) draw_eye(camera, {header.Max.x - 15 * scale, title_at.y});
  if (look.measured.empty() || !well) return;

  const float line_height = std::round(14 * scale);
  float top = well->Max.y - line_height * static_cast<float>(look.measured.size()) - px(1);
  ImGui::GetWindowDrawList()->AddRectFilled({well->Min.x, top}, well->Max,
                                            ImGui::GetColorU32(palette::well, 0.85F));
  const float left = well->Min.x + 2 * scale;
  for (const std::string& line : look.measured) {
    draw_text({left, top + line_height / 2}, {0, 0.5F}, shortened(line, well->Max.x - left, measured),
              measured);
    top += line_height;
  }
}

}  // namespace

CanvasScene::CanvasScene(const CanvasCamera& camera, const Graph& graph) {
  nodes.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) nodes.emplace(node.id, &node);
  for (const Node& reader : graph.nodes) {
    for (int socket = 0; socket < std::ssize(reader.inputs); ++socket) {
      const std::optional<std::string>& id = reader.inputs[socket];
      const auto source = id ? nodes.find(*id) : nodes.end();
      if (source == nodes.end()) continue;
      const WireCurve curve =
          camera.wire(camera.output_socket(*source->second), camera.input_socket(reader, socket));
      if (camera.shows(curve.bounds(), 20)) wires.push_back({source->second, &reader, socket, curve});
    }
  }
}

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

std::vector<KernelLabel> draw_kernel_hulls(const CanvasCamera& camera, const CanvasScene& scene,
                                           const RunReport& fused) {
  // A node may be split between kernels, as a blur's two passes can be. Its hulls then lie one inside
  // another.
  std::unordered_map<std::string_view, int> hulls_to_come;
  for (const KernelReport& kernel : fused.kernels) {
    for (const std::string& id : kernel.nodes) ++hulls_to_come[id];
  }

  std::unordered_map<std::string, KernelNames> names_by_node;
  for (size_t index = 0; index < fused.kernels.size(); ++index) {
    std::vector<const Node*> members;
    int inner_hulls = 0;
    for (const std::string& id : fused.kernels[index].nodes) {
      inner_hulls = std::max(inner_hulls, --hulls_to_come[id]);
      if (const auto node = scene.nodes.find(id); node != scene.nodes.end()) members.push_back(node->second);
    }
    if (members.empty()) continue;
    std::vector<WireCurve> wires;
    const auto is_member = [&](const Node* node) {
      return std::ranges::find(members, node) != members.end();
    };
    for (const CanvasWire& wire : scene.wires) {
      if (is_member(wire.source) && is_member(wire.reader)) wires.push_back(wire.curve);
    }

    const ImU32 colour = palette::kernel(index);
    const float margin = std::round(static_cast<float>(8 + 4 * std::min(inner_hulls, 2)) * camera.scale());
    fill_hull(camera, members, wires, margin + px(1), palette::tint(palette::canvas, colour, 0.6F));
    fill_hull(camera, members, wires, margin, palette::tint(palette::canvas, colour, 0.16F));
    names_by_node[members.front()->id].kernels.push_back(index);
    for (const Node* member : members) {
      float& widest = names_by_node[member->id].margin;
      widest = std::max(widest, margin);
    }
  }
  std::vector<KernelLabel> labels;
  for (const auto& [id, names] : names_by_node) draw_kernel_names(camera, *scene.nodes.at(id), names, labels);
  return labels;
}

void draw_wire(const CanvasCamera& camera, const WireCurve& curve, ImU32 colour, bool bold) {
  stroke_wire(curve, colour, std::max(1.8F * camera.scale(), 1.0F) * (bold ? 2 : 1));
}

// As much as fits in three lines. The parameters' panel has the whole.
void draw_note(const CanvasCamera& camera, const Node& node) {
  const ImRect box = camera.box(node);
  if (node.note.empty() || camera.zoom < smallest_zoom_with_text || !camera.shows(box, note_height)) return;
  const TextStyle style{palette::note, Font::regular, (small_text - 1) * camera.zoom};
  const ImVec2 padding = ImFloor(ImVec2(6, 4) * camera.scale());
  const std::vector<std::string> lines = wrapped(node.note, box.GetWidth() - 2 * padding.x, 3, style);

  ImVec2 corner(box.Min.x, box.Max.y + std::round(13 * camera.scale()));
  const ImVec2 size(box.GetWidth(), px(style.size) * static_cast<float>(lines.size()) + 2 * padding.y);
  ImGui::GetWindowDrawList()->AddRectFilled(
      corner, corner + size, palette::tint(palette::canvas, palette::note, 0.14F), 4 * camera.scale());
  for (const std::string& line : lines) {
    draw_text(corner + padding, {0, 0}, line, style);
    corner.y += px(style.size);
  }
}

void draw_node(const CanvasCamera& camera, const Node& node, const NodeLook& look) {
  const ImRect box = camera.box(node);
  const float scale = camera.scale();
  ImU32 outline = look.hovered ? palette::faint : palette::outline;
  if (look.has_problem) outline = palette::warning;
  if (look.selected)
    outline = look.active ? palette::accent : palette::tint(palette::raised, palette::accent, 0.65F);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(box.Min, box.Max, node.bypass ? palette::panel : palette::raised, corner_radius * scale);

  const float inset = std::round(5 * scale);
  const ImRect well(box.Min + ImVec2(inset, std::round(header_height * scale)),
                    box.Max - ImVec2(inset, inset));
  const bool has_well = camera.node_size.y == node_height;
  if (has_well) draw_thumbnail(camera, well, look, node.bypass);
  list.AddRect(box.Min, box.Max, outline, corner_radius * scale, 0, px(look.selected ? 2 : 1));
  const ImRect header = has_well ? ImRect(box.Min, {box.Max.x, well.Min.y}) : box;
  if (camera.zoom >= smallest_zoom_with_details) {
    draw_node_text(camera, node, look, header, has_well ? std::optional(well) : std::nullopt);
  } else if (camera.zoom >= smallest_zoom_with_name) {
    // From afar the name alone fills the header, and stays large enough to read.
    const TextStyle style{node.bypass ? palette::faint : palette::text, Font::regular, 11};
    draw_text(header.GetCenter(), {0.5F, 0.5F}, shortened(node.id, header.GetWidth() - px(2), style), style);
  }

  const FilterSpec* filter = find_filter(node.filter);
  for (int socket = 0; socket < input_sockets(node); ++socket) {
    draw_socket(camera, camera.input_socket(node, socket), source_of(node, socket).has_value(),
                filter == nullptr || socket < filter->needed_inputs());
  }
  if (has_output_socket(node)) draw_socket(camera, camera.output_socket(node), true);
  if (!node.plan.empty()) draw_plan_tag(camera, box, node.plan);
  if (look.has_problem) draw_problem_mark(camera, box.GetTR() + ImVec2(-3, 2) * scale);
}

void draw_socket_highlight(const CanvasCamera& camera, ImVec2 socket, ImU32 colour) {
  ImGui::GetWindowDrawList()->AddCircleFilled(socket, (socket_radius + 2) * camera.scale(), colour);
}

}  // namespace fuselab
