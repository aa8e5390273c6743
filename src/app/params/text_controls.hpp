// The controls for parameters that are text: a kernel grid, a curve, a code box, a colour and a path.
#pragma once

#include "app/document/file_commands.hpp"

namespace fuselab {

// It goes under the parameter's name, and shows what is wrong with the text.
void draw_text_control(Lab& lab, FileCommands& files, Probe& probe, Node& node, const ParamSpec& param);

}  // namespace fuselab
