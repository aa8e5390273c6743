#include "app/params_panel.hpp"

#include <algorithm>

#include "app/graph_edits.hpp"
#include "app/param_controls.hpp"
#include "app/widgets.hpp"

namespace fuselab {
namespace {

void draw_title(Node& node, Probe& probe) {
  constexpr TextStyle style{palette::text, Font::bold, large_text};
  const std::string title = node.id.starts_with(node.filter) ? node.id : node.id + " (" + node.filter + ")";
  const float button_at = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - button_width("Bypass");
  draw_text(ImGui::GetCursorScreenPos() + ImVec2(0, ImGui::GetFrameHeight() / 2), {0, 0.5F},
            shortened(title, button_at - px(20), style), style);
  ImGui::Dummy({0, ImGui::GetFrameHeight()});
  if (!can_bypass(node)) return;
  ImGui::SameLine(button_at);
  if (toggle_button("Bypass", node.bypass)) node.bypass = !node.bypass;
  probe.mark_last_item("button", "Bypass");
  item_tooltip("Pass the first input through unchanged (B).");
}

void draw_input(Lab& lab, FileCommands& files, Probe& probe, Node& node) {
  paragraph(node.path.empty() ? "Test image" : std::filesystem::path(node.path).filename().string());
  item_tooltip(node.path);
  if (const SharedImage image = lab.image_of(node)) label(describe_image(image->info()), note_style);
  if (ImGui::Button("Choose image...")) files.open_image();
  probe.mark_last_item("button", "Choose image");
  if (node.path.empty()) return;
  ImGui::SameLine();
  if (ImGui::Button("Use test image")) node.path.clear();
}

// They come from a faulty file, and stop the node until they are gone.
void offer_to_remove_unknown_params(Node& node, const FilterSpec& filter) {
  const auto is_unknown = [&](const auto& param) { return filter.find_param(param.first) == nullptr; };
  if (std::ranges::any_of(node.params, is_unknown) && ImGui::Button("Remove unknown parameters")) {
    std::erase_if(node.params, is_unknown);
  }
}

void draw_node_settings(Lab& lab, FileCommands& files, Probe& probe, Node& node) {
  draw_title(node, probe);
  if (const FilterSpec* filter = find_filter(node.filter)) {
    paragraph(filter->help, note_style);
    ImGui::Spacing();
    for (const ParamSpec& param : filter->params) draw_param_control(lab, probe, node, param);
    offer_to_remove_unknown_params(node, *filter);
  }
  if (node.filter == input_filter) draw_input(lab, files, probe, node);
  if (node.filter == output_filter && ImGui::Button("View and export...")) {
    lab.pinned = node.id;
    files.export_image();
  }
  for (const Problem& problem : lab.problems()) {
    if (problem.node == node.id) paragraph(problem.message, in_colour(note_style, palette::warning));
  }
}

}  // namespace

float draw_params_panel(const ImRect& area, Lab& lab, FileCommands& files, Probe& probe) {
  begin_panel("parameters", area, px(14, 8));
  if (Node* node = lab.selected_node()) {
    ImGui::PushID(node->id.c_str());
    draw_node_settings(lab, files, probe, *node);
    ImGui::PopID();
  } else {
    ImGui::AlignTextToFramePadding();
    label("Parameters", heading_style);
    paragraph("Click a node to change it, or press A to add one.", note_style);
  }
  const float needed = ImGui::GetCursorPosY() + px(8);
  ImGui::EndChild();
  return needed;
}

}  // namespace fuselab
