// The selected node: what it does, what is wrong with it, and its parameters.
#pragma once

#include "app/document/file_commands.hpp"
#include "app/params/choice_controls.hpp"

namespace fuselab {

// Returns the height that it would need to show everything.
float draw_params_panel(const ImRect& area, Lab& lab, FileCommands& files, ChoiceControls& choices,
                        Probe& probe);

}  // namespace fuselab
