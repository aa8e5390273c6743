// The Tune tab's list of parameters, each with its tick box and its range.
#pragma once

#include "app/lab.hpp"
#include "app/probe.hpp"

namespace fuselab {

// The selected node comes first.
void draw_tunable_list(Lab& lab, Probe& probe);

}  // namespace fuselab
