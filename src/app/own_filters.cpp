#include "app/own_filters.hpp"

#include <algorithm>
#include <cmath>

#include "app/lab.hpp"
#include "app/probe.hpp"
#include "app/widgets/widgets.hpp"
#include "app/window.hpp"
#include "engine/own_filters/filter_folder.hpp"

namespace fuselab {
namespace {

// Empty if every filter is as it was.
std::string what_changed(const UserFilters& before) {
  std::vector<std::string> changes;
  for (const UserFilter* filter : user_filters().loaded) {
    if (std::ranges::count(before.loaded, filter) > 0) continue;
    const bool is_new = std::ranges::count(before.loaded, filter->file, &UserFilter::file) == 0;
    changes.push_back((is_new ? "Added the filter " : "Reloaded ") + filter->spec.name);
  }
  for (const UserFilter* filter : before.loaded) {
    if (find_user_filter(filter->spec.name) == nullptr)
      changes.push_back("Removed the filter " + filter->spec.name);
  }
  return joined(changes, "\n");
}

void draw_heading(const std::filesystem::path& file) {
  label(file.filename().string(), in_colour(heading_style, palette::bad));
  item_tooltip(file.string());
  ImGui::SameLine(0, px(6));
  const bool has_older = find_user_filter(file.stem().string()) != nullptr;
  label(has_older ? "did not load. Its last good version keeps running." : "did not load.");
}

void draw_mistake(const FilterMistake& mistake) {
  const float indent = px(64);
  if (mistake.line > 0) {
    label("line " + std::to_string(mistake.line), in_colour(number_style, palette::bad));
    ImGui::SameLine(ImGui::GetCursorStartPos().x + indent);
  }
  ImGui::BeginGroup();
  paragraph(mistake.message, number_style);
  if (!mistake.quote.empty()) paragraph(mistake.quote, in_colour(number_style, palette::dim));
  if (!mistake.advice.empty()) paragraph(mistake.advice, in_colour(note_style, palette::note));
  ImGui::EndGroup();
}

}  // namespace

void take_in_filters(FilterWatcher& watcher, Lab& lab) {
  constexpr std::string_view working = "Compiling ";
  FilterWatcher::News news = watcher.take_news();
  if (news.filters) {
    const UserFilters& before = user_filters();
    install_user_filters(std::move(*news.filters));
    const Graph unfitted = lab.graph();
    reconcile_nodes(lab.graph(), before);
    if (lab.message && lab.message->text.starts_with(working)) lab.message.reset();
    std::string changes = what_changed(before);
    if (lab.graph() != unfitted) changes += "\nNodes were fitted to its new parameters.";
    if (!changes.empty() && !(lab.message && lab.message->is_error)) lab.say(changes);
  }
  if (news.compiling.empty() || (lab.message && lab.message->is_error)) return;
  std::vector<std::string> names;
  names.reserve(news.compiling.size());
  for (const std::filesystem::path& file : news.compiling) names.push_back(file.filename().string());
  lab.say(std::string(working) + joined(names) + "...");
}

ImRect draw_filter_mistakes(const ImRect& area, Probe& probe) {
  const std::vector<FilterMistake>& mistakes = user_filters().mistakes;
  if (mistakes.empty()) return area;
  // Its height is that of its text in the last frame.
  float& height = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID("mistakes' height"), px(80));
  const float top = area.Max.y - std::floor(std::min(height, area.GetHeight() * 0.45F));
  const ImRect strip{{area.Min.x, top}, area.Max};
  ImGui::GetWindowDrawList()->AddRectFilled(strip.Min, {strip.Max.x, top + px(2)}, palette::bad);
  begin_panel("filter mistakes", {strip.Min + px(0, 2), strip.Max}, px(14, 8));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(8, 3));
  const std::filesystem::path* file = nullptr;
  for (const FilterMistake& mistake : mistakes) {
    if (file == nullptr || *file != mistake.file) draw_heading(mistake.file);
    file = &mistake.file;
    draw_mistake(mistake);
    probe.mark_last_item("mistake", mistake.file.filename().string() + ":" + std::to_string(mistake.line));
  }
  ImGui::PopStyleVar();
  const float needed = ImGui::GetCursorPosY() + px(9);
  ImGui::EndChild();
  if (std::exchange(height, needed) != needed) WindowSystem::wake();
  return {area.Min, {area.Max.x, top}};
}

}  // namespace fuselab
