#include "app/filter_menu.hpp"

#include <imgui_stdlib.h>

#include <algorithm>
#include <tuple>

#include "app/widgets.hpp"

namespace fuselab {
namespace {

enum class Match { whole_name, start_of_name, in_name, in_description, none };

Match match(const FilterSpec& filter, const std::string& search) {
  if (filter.name == search) return Match::whole_name;
  if (filter.name.starts_with(search)) return Match::start_of_name;
  if (filter.name.find(search) != std::string::npos) return Match::in_name;
  const bool described = lower_case(filter.category + " " + filter.help).find(search) != std::string::npos;
  return described ? Match::in_description : Match::none;
}

// The best matches first, and otherwise by category.
std::vector<const FilterSpec*> find_filters(const std::string& search) {
  std::vector<const FilterSpec*> found;
  for (const FilterSpec& filter : catalog()) {
    if (match(filter, search) != Match::none) found.push_back(&filter);
  }
  std::ranges::stable_sort(found, {}, [&](const FilterSpec* filter) {
    return std::tuple(match(*filter, search), filter->category);
  });
  return found;
}

}  // namespace

void FilterMenu::open(ImVec2 position) {
  search_.clear();
  highlighted_ = 0;
  position_ = position;
  ImGui::OpenPopup("filters");
}

const FilterSpec* FilterMenu::draw(Probe& probe) {
  const ImVec2 size = px(320, 372);
  ImGui::SetNextWindowPos(ImMax(ImMin(position_, ImGui::GetIO().DisplaySize - size - px(8, 8)), {0, 0}));
  ImGui::SetNextWindowSize(size);
  if (!ImGui::BeginPopup("filters", no_scrolling)) return nullptr;

  if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown()) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-FLT_MIN);
  const bool edited = ImGui::InputTextWithHint("##search", "Search filters", &search_);
  probe.mark_last_item("field", "search");

  const std::vector<const FilterSpec*> found = find_filters(lower_case(search_));
  const int step = static_cast<int>(ImGui::IsKeyPressed(ImGuiKey_DownArrow)) -
                   static_cast<int>(ImGui::IsKeyPressed(ImGuiKey_UpArrow));
  highlighted_ = edited ? 0 : std::max(std::min(highlighted_ + step, static_cast<int>(found.size()) - 1), 0);

  const FilterSpec* chosen = nullptr;
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(9, 4));
  ImGui::BeginChild("list", {0, -px(44)}, ImGuiChildFlags_AlwaysUseWindowPadding);
  ImGui::PopStyleVar();
  for (int i = 0; i < std::ssize(found); ++i) {
    ImGui::PushID(i);
    if (list_row(found[i]->name, i == highlighted_)) chosen = found[i];
    probe.mark_last_item("filter", found[i]->name);
    if (ImGui::IsItemHovered() && ImGui::GetIO().MouseDelta != ImVec2(0, 0)) highlighted_ = i;
    if (i == highlighted_ && (edited || step != 0)) ImGui::SetScrollHereY();
    const ImRect row = last_item();
    draw_text({row.Max.x - px(5), row.GetCenter().y}, {1, 0.5F}, found[i]->category, note_style);
    ImGui::PopID();
  }
  ImGui::EndChild();
  ImGui::Separator();
  paragraph(found.empty() ? "No filter matches." : found[highlighted_]->help, note_style);

  const bool entered = ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter);
  if (entered && !found.empty()) chosen = found[highlighted_];
  if (chosen != nullptr || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return chosen;
}

}  // namespace fuselab
