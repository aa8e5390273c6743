// The plan choices that the CPU back end does not honour.
#pragma once

#include "compiler/refusals.hpp"

namespace fuselab {

// Of cuts and intermediates. The other choices are for a GPU, and the CPU ignores them.
std::vector<Refusal> cpu_refusals(const Pipeline& pipeline, Mode mode);

}  // namespace fuselab
