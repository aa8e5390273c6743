// The menus. One list of commands gives both their items and the keyboard's shortcuts.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/probe.hpp"

namespace fuselab {

// With no title it is a separator, and with `children` a submenu.
struct Command {
  std::string title{};
  ImGuiKeyChord shortcut = 0;
  std::function<void()> run{};
  bool enabled = true, checked = false;
  std::vector<Command> children{};
};

// Runs the command that was picked or whose keys were pressed.
void draw_menu_bar(const std::vector<Command>& menus, const Document& document, Probe& probe);

}  // namespace fuselab
