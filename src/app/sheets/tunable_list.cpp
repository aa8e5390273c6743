#include "app/sheets/tunable_list.hpp"

#include <imgui_stdlib.h>

#include "app/sheets/tuned_params.hpp"
#include "app/widgets/units.hpp"
#include "app/widgets/widgets.hpp"
#include "graph/spelling.hpp"

namespace fuselab {
namespace {

constexpr float end_width = 58;

// One end of a range. A value that the parameter refuses leaves it as it was.
void draw_range_end(Lab& lab, const char* id, const ParamSpec& param, double& end) {
  std::string text = format_digits(end, 5);
  ImGui::SetNextItemWidth(px(end_width));
  ImGui::PushFont(font_of(Font::mono), small_text);
  ImGui::InputText(id, &text, ImGuiInputTextFlags_AutoSelectAll);
  ImGui::PopFont();
  if (!ImGui::IsItemDeactivatedAfterEdit()) return;
  const std::optional<double> typed = parse_typed_number(text);
  const std::string complaint = bad_value_message(param, typed ? ParamValue(*typed) : ParamValue(text));
  if (typed && complaint.empty()) {
    end = *typed;
  } else {
    lab.refuse(complaint);
  }
}

void draw_row(Lab& lab, Probe& probe, const Node& node, const ParamSpec& param) {
  const float gap = px(22);
  const float range_at = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - 2 * px(end_width) - gap;
  const std::string name = node.id + "." + param.name;
  ImGui::PushID(param.name.c_str());
  bool ticked = find_tick(lab.view, node.id, param.name) != nullptr;
  const std::string title = shortened(param.name, range_at - ImGui::GetCursorPosX() - px(30)) + "###tick";
  if (ImGui::Checkbox(title.c_str(), &ticked)) toggle_tick(lab.view, node, param);
  probe.mark_last_item("tick", name);
  item_tooltip(param.help);

  VariedParam* tick = find_tick(lab.view, node.id, param.name);
  if (tick != nullptr && !tick->range) tick->range = tick_for(node, param).range;
  ImGui::SameLine(range_at);
  if (tick != nullptr && tick->range && param.is_number()) {
    ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, px(3));
    draw_range_end(lab, "##low", param, tick->range->first);
    probe.mark_last_item("from", name);
    draw_text({last_item().Max.x + gap / 2, last_item().GetCenter().y}, {0.5F, 0.5F}, "to", note_style);
    ImGui::SameLine(0, gap);
    draw_range_end(lab, "##high", param, tick->range->second);
    probe.mark_last_item("to", name);
    ImGui::PopStyleVar();
  } else {
    const std::string text = tick != nullptr ? "all " + counted(param.choices.size(), "option")
                                             : format_param(param_value(node, param));
    right_aligned_label(shortened(text, ImGui::GetContentRegionAvail().x, note_style), note_style);
  }
  ImGui::PopID();
}

}  // namespace

void draw_tunable_list(Lab& lab, Probe& probe) {
  std::vector<const Node*> nodes;
  for (const Node& node : lab.graph().nodes) {
    if (can_tune(&node))
      nodes.insert(&node == lab.document.active_node() ? nodes.begin() : nodes.end(), &node);
  }
  if (nodes.empty())
    paragraph("No node has a number or a choice to tune. Add a filter in the Graph tab.", note_style);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, px(5, 2));
  for (const Node* node : nodes) {
    ImGui::PushID(node->id.c_str());
    label(shortened(node->id, ImGui::GetContentRegionAvail().x, heading_style), heading_style);
    for (const ParamSpec& param : tunable_params(*node)) draw_row(lab, probe, *node, param);
    ImGui::Spacing();
    ImGui::PopID();
  }
  ImGui::PopStyleVar();
}

}  // namespace fuselab
