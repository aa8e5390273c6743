// What a node measured, in short for the canvas and whole for the parameters' panel.
#pragma once

#include <string>
#include <vector>

#include "core/values.hpp"

namespace fuselab {

class Probe;

// At most three lines, such as "level 0.431". A note always gets one.
std::vector<std::string> short_lines(const Values& values);
void draw_measured_values(const Values& values, Probe& probe);

}  // namespace fuselab
