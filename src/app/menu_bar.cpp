#include "app/menu_bar.hpp"

#include <ranges>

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

// The keys that went down in this frame, each with the modifiers of its own moment.
// ImGui::IsKeyChordPressed() sees only those at the frame's end, and so takes a quick Ctrl+S for S when a
// frame is slow.
std::vector<ImGuiKeyChord> pressed_chords() {
  const ImGuiContext& gui = *ImGui::GetCurrentContext();
  std::vector<ImGuiKeyChord> chords;
  ImGuiKeyChord modifiers = gui.IO.KeyMods;
  for (const ImGuiInputEvent& event : std::views::reverse(gui.InputEventsTrail)) {
    if (event.Type != ImGuiInputEventType_Key) continue;
    if ((event.Key.Key & ImGuiMod_Mask_) != 0) {
      modifiers ^= event.Key.Key;
    } else if (event.Key.Down) {
      chords.push_back(modifiers | event.Key.Key);
    }
  }
  return chords;
}

void follow_shortcut(ImGuiKeyChord chord, const std::vector<Command>& commands) {
  for (const Command& command : commands) {
    if (command.enabled && command.shortcut == chord) command.run();
    follow_shortcut(chord, command.children);
  }
}

}  // namespace

void draw_menu_bar(const std::vector<Command>& menus, const Document& document, Probe& probe) {
  // Keys belong to a text field or a popup while there is one, and must not change the graph in mid-drag.
  const bool busy = ImGui::IsAnyItemActive() || ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup);
  for (const ImGuiKeyChord chord : pressed_chords()) {
    if (!busy) follow_shortcut(chord, menus);
  }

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
