// The control for one parameter, made from its description alone.
#pragma once

#include "app/document/file_commands.hpp"

namespace fuselab {

// The start of a row whose control is at `control_at`: the name, and an arrow that turns back.
void draw_param_name(const ParamSpec& param, float control_at);
bool draw_reset_button(float control_at, std::string_view tooltip);

// Four cells of a contact sheet. It ticks the parameter, and sweeps the ticked ones if they are few enough.
void draw_sweep_button(Lab& lab, Probe& probe, const Node& node, const ParamSpec& param);

// For a number or a text; choice_controls.hpp has the rest.
// Changes the node's value, and sets Lab::dragged while its slider is held.
void draw_param_control(Lab& lab, FileCommands& files, Probe& probe, Node& node, const ParamSpec& param);

}  // namespace fuselab
