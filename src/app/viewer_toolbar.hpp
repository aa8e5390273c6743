// The viewer's controls: its toolbar, its menu, and the legend of a difference.
#pragma once

#include "app/file_commands.hpp"
#include "app/look.hpp"
#include "app/menu_bar.hpp"

namespace fuselab {

void draw_viewer_toolbar(const ImRect& area, Lab& lab, Probe& probe);

// One line: the kind, the gain, the ramp and what it means.
void draw_difference_legend(const ImRect& area, ViewState& view, std::optional<float> largest_difference,
                            double full_scale, Probe& probe);

// `selecting` is set for the next drag to select a region.
Command compare_menu(Lab& lab, FileCommands& files, bool& selecting, bool space_is_taken);
// Channels, exposure and marks.
std::vector<Command> look_commands(ViewState& view);

}  // namespace fuselab
