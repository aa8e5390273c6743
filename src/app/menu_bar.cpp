#include "app/menu_bar.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "app/widgets/widgets.hpp"

namespace fuselab {
namespace {

std::string name_of_chord(ImGuiKeyChord chord) {
  if (chord == 0) return "";
  std::string name = ImGui::GetKeyChordName(chord);
  for (const auto& [word, sign] : {std::pair<std::string_view, char>("Equal", '='),
                                   {"Minus", '-'},
                                   {"Period", '.'},
                                   {"LeftBracket", '['},
                                   {"RightBracket", ']'}}) {
    if (name.ends_with(word)) name = name.substr(0, name.size() - word.size()) + sign;
  }
  return name;
}

bool detailed_item(const Command& command) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float half = px(220);
  ImGui::PushID((command.detail + "/" + command.title).c_str());
  const bool picked = ImGui::Selectable("##item", false, 0, {2 * half, 0});
  ImGui::PopID();
  draw_text(corner, {0, 0}, shortened(command.title, half - px(8)));
  draw_text({corner.x + 2 * half, last_item().GetCenter().y}, {1, 0.5F},
            shortened_at_start(command.detail, half, note_style), note_style);
  return picked;
}

void draw_command(const Command& command, Probe& probe) {
  if (command.title.empty()) return ImGui::Separator();
  if (!command.detail.empty()) {
    if (detailed_item(command)) command.run();
  } else if (command.run) {
    const std::string keys = name_of_chord(command.shortcuts.front());
    if (ImGui::MenuItem(command.title.c_str(), keys.c_str(), command.checked, command.enabled)) command.run();
  } else if (ImGui::BeginMenu(command.title.c_str(), !command.children.empty())) {
    draw_commands(command.children, probe);
    ImGui::EndMenu();
  }
  probe.mark_last_item("menu", command.title);
}

// The keys that went down in this frame, in order, each with the modifiers of its own moment.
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
      chords.insert(chords.begin(), modifiers | event.Key.Key);
    }
  }
  return chords;
}

const Command* find_command(ImGuiKeyChord chord, std::span<const Command> menus, bool typing) {
  for (const Command& menu : menus) {
    if (typing && !menu.while_typing) continue;
    for (const Command& command : menu.children) {
      if (command.enabled && std::ranges::count(command.shortcuts, chord) > 0) return &command;
    }
  }
  return nullptr;
}

}  // namespace

Command switch_for(std::string title, Shortcuts shortcuts, bool& flag) {
  return {std::move(title), shortcuts, [&flag] { flag = !flag; }, true, flag};
}

void draw_commands(std::span<const Command> commands, Probe& probe) {
  for (const Command& command : commands) draw_command(command, probe);
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
}

bool was_pressed_with_shift() {
  const auto has_shift = [](ImGuiKeyChord chord) { return (chord & ImGuiMod_Shift) != 0; };
  return ImGui::GetIO().KeyShift || std::ranges::any_of(pressed_chords(), has_shift);
}

std::string name_of_shortcuts(const Shortcuts& shortcuts) {
  return name_of_chord(shortcuts.front()) +
         (shortcuts.back() != 0 ? " or " + name_of_chord(shortcuts.back()) : "");
}

void MenuBar::draw(std::span<const Command> menus, const Document& document, Probe& probe) {
  // Keys belong to a popup or a text field while there is one, and must not change the graph in mid-drag.
  const ImGuiID active = ImGui::GetActiveID();
  const bool typing = ImGui::GetInputTextState(active) != nullptr;
  const bool busy = (active != 0 && !typing) || ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup);
  for (const ImGuiKeyChord chord : pressed_chords()) {
    const Command* command = busy ? nullptr : find_command(chord, menus, typing);
    if (command != nullptr && typing) pressed_while_typing_ = chord;
    if (command != nullptr && !typing) command->run();
  }

  if (!ImGui::BeginMenuBar()) return;
  for (const Command& menu : menus) draw_command(menu, probe);
  const ImRect bar = ImGui::GetCurrentWindow()->MenuBarRect();
  const bool unsaved = document.has_unsaved_work();
  const std::string title = shortened(document.name(), bar.GetWidth() / 4) + (unsaved ? "  (unsaved)" : "");
  const float left =
      std::max(bar.GetCenter().x - text_size(title).x / 2, ImGui::GetCursorScreenPos().x + px(12));
  draw_text({left, bar.GetCenter().y}, {0, 0.5F}, title, {unsaved ? palette::text : palette::dim});
  ImGui::EndMenuBar();
}

void MenuBar::end_frame(std::span<const Command> menus) {
  if (pressed_while_typing_ == 0) return;
  if (ImGui::IsAnyItemActive()) return ImGui::ClearActiveID();  // The field finds out in the next frame.
  if (const Command* command = find_command(std::exchange(pressed_while_typing_, 0), menus, true))
    command->run();
}

}  // namespace fuselab
