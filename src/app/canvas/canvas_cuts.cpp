#include "app/canvas/canvas_cuts.hpp"

#include <algorithm>

#include "app/widgets/widgets.hpp"

namespace fuselab {
namespace {

constexpr float smallest_zoom_with_marks = 0.15F, smallest_zoom_with_reasons = 0.7F;

struct CutMark {
  const CanvasWire* wire = nullptr;
  size_t kernel = 0;  // That ends here.
};

std::vector<CutMark> find_cuts(const CanvasScene& scene, const RunReport& fused) {
  std::unordered_map<std::string_view, std::vector<size_t>> kernels_of;
  for (size_t k = 0; k < fused.kernels.size(); ++k) {
    for (const std::string& id : fused.kernels[k].nodes) kernels_of[id].push_back(k);
  }
  std::vector<CutMark> cuts;
  for (const CanvasWire& wire : scene.wires) {
    // What a bypassed node passes on is its source's. The count ends a cycle.
    const Node* source = wire.source;
    for (size_t hops = 0; source->bypass && hops < scene.nodes.size(); ++hops) {
      const auto earlier = scene.nodes.find(source_of(*source, 0).value_or(""));
      if (earlier == scene.nodes.end()) break;
      source = earlier->second;
    }
    const auto from = kernels_of.find(source->id), to = kernels_of.find(wire.reader->id);
    if (from == kernels_of.end() || to == kernels_of.end()) continue;
    if (std::ranges::count(to->second, from->second.back()) == 0)
      cuts.push_back({&wire, from->second.back()});
  }
  return cuts;
}

// The canvas's buttons, and the nodes on screen with their hulls, the names over those, and their notes.
std::vector<ImRect> taken_places(const CanvasCamera& camera, const CanvasScene& scene) {
  const ImRect& area = camera.area;
  std::vector<ImRect> taken{{area.Min, area.Min + px(100, 38)},
                            {area.GetTR() - px(170, 0), area.GetTR() + px(0, 38)}};
  for (const auto& [id, node] : scene.nodes) {
    const ImRect box = camera.box(*node);
    if (!camera.shows(box, note_height)) continue;
    taken.emplace_back(box.Min - ImVec2(10, 28) * camera.scale(),
                       box.Max + ImVec2(10, node->note.empty() ? 12 : note_height) * camera.scale());
  }
  return taken;
}

// Tries beside the wire, and then beyond the nodes that it joins. Says whether it found room.
bool draw_reason(const CanvasCamera& camera, const CanvasWire& wire, const std::string& reason, ImU32 colour,
                 std::vector<ImRect>& taken) {
  const float scale = camera.scale();
  const TextStyle style{palette::tint(palette::dim, colour, 0.5F), Font::regular,
                        (small_text - 1) * std::min(camera.zoom, 1.1F)};
  const std::vector<std::string> lines = wrapped(reason, std::min(250 * scale, px(260)), 5, style);
  ImVec2 size(0, px(style.size) * static_cast<float>(lines.size()));
  for (const std::string& line : lines) size.x = std::max(size.x, text_size(line, style).x);

  const ImVec2 mark = wire.curve.at(0.5F);
  const ImRect source = camera.box(*wire.source), reader = camera.box(*wire.reader);
  for (const float top : {mark.y + 12 * scale, std::max(source.Max.y, reader.Max.y) + 16 * scale,
                          std::min(source.Min.y, reader.Min.y) - 30 * scale - size.y}) {
    const ImRect place(mark.x - size.x / 2, top, mark.x + size.x / 2, top + size.y);
    if (!camera.area.Contains(place) ||
        std::ranges::any_of(taken, [&](const ImRect& other) { return other.Overlaps(place); }))
      continue;
    const float way = top > mark.y ? 1 : -1;
    ImGui::GetWindowDrawList()->AddLine({mark.x, mark.y + way * 10 * scale},
                                        {mark.x, way > 0 ? top : place.Max.y},
                                        palette::tint(palette::canvas, colour, 0.45F), px(1));
    for (size_t i = 0; i < lines.size(); ++i)
      draw_text({mark.x, top + px(style.size) * static_cast<float>(i)}, {0.5F, 0}, lines[i], style);
    taken.emplace_back(place.Min - px(8, 2), place.Max + px(8, 2));
    return true;
  }
  return false;
}

}  // namespace

void draw_cuts(const CanvasCamera& camera, const CanvasScene& scene, const RunReport& fused, Probe& probe) {
  if (camera.zoom < smallest_zoom_with_marks || fused.kernels.size() < 2) return;
  const bool has_reasons = camera.zoom >= smallest_zoom_with_reasons;
  std::vector<ImRect> taken = has_reasons ? taken_places(camera, scene) : std::vector<ImRect>{};
  const bool can_point = ImGui::IsWindowHovered() && !ImGui::IsAnyMouseDown();
  for (const auto& [wire, kernel] : find_cuts(scene, fused)) {
    const ImVec2 mark = wire->curve.at(0.5F), slant = ImVec2(2, -8) * camera.scale();
    const ImU32 colour = palette::kernel(kernel);
    const auto stroke = [&](float across, ImU32 ink, float thickness) {
      const ImVec2 at = mark + ImVec2(across * camera.scale(), 0);
      ImGui::GetWindowDrawList()->AddLine(at - slant, at + slant, ink,
                                          std::max(thickness * camera.scale(), 1.0F));
    };
    stroke(0, palette::canvas, 5);
    stroke(-3, colour, 1.8F);
    stroke(3, colour, 1.8F);

    const std::string& reason = fused.kernels[kernel].cut_reason;
    const ImRect near(mark - px(8, 10), mark + px(8, 10));
    probe.mark("cut", wire->reader->id, near);
    if (has_reasons && draw_reason(camera, *wire, reason, colour, taken))
      probe.mark("cut reason", wire->reader->id, taken.back());
    if (can_point && near.Contains(ImGui::GetMousePos()))
      show_tooltip("Kernel " + std::to_string(kernel + 1) + " ends here. " + reason);
  }
}

}  // namespace fuselab
