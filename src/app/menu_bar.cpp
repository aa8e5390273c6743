#include "app/menu_bar.hpp"

#include "app/widgets.hpp"

namespace fuselab {
namespace {

void draw_command(const Command& command, Probe& probe) {
  if (command.title.empty()) return ImGui::Separator();
  if (command.children.empty()) {
    const char* keys = command.shortcut != 0 ? ImGui::GetKeyChordName(command.shortcut) : nullptr;
    if (ImGui::MenuItem(command.title.c_str(), keys, command.checked, command.enabled)) command.run();
  } else if (ImGui::BeginMenu(command.title.c_str())) {
    for (const Command& child : command.children) draw_command(child, probe);
    if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
    ImGui::EndMenu();
  }
  probe.mark_last_item("menu", command.title);
}

void follow_shortcuts(const std::vector<Command>& commands) {
  for (const Command& command : commands) {
    if (command.enabled && command.shortcut != 0 && ImGui::IsKeyChordPressed(command.shortcut)) command.run();
    follow_shortcuts(command.children);
  }
}

}  // namespace

void draw_menu_bar(const std::vector<Command>& menus, const Document& document, Probe& probe) {
  // Keys belong to a text field or a popup while there is one, and must not change the graph in mid-drag.
  const bool busy = ImGui::IsAnyItemActive() || ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup);
  if (!busy) follow_shortcuts(menus);

  if (!ImGui::BeginMenuBar()) return;
  for (const Command& menu : menus) draw_command(menu, probe);
  const ImRect bar = ImGui::GetCurrentWindow()->MenuBarRect();
  const bool unsaved = document.has_unsaved_work();
  draw_text(bar.GetCenter(), {0.5F, 0.5F},
            shortened(document.name(), bar.GetWidth() / 4) + (unsaved ? "  (unsaved)" : ""),
            {unsaved ? palette::text : palette::dim});
  ImGui::EndMenuBar();
}

}  // namespace fuselab
