// Tuning by measurement: the cost model shortlists plans, and the GPU picks the winner.
#pragma once

#include "cuda/gpu.hpp"
#include "cuda/programs.hpp"

namespace fuselab {

// Records the fastest tiling of each kernel, and the fastest set of cuts, in the programs' log.
void tune_plan(Gpu& gpu, Programs& programs, const Job& job, Mode mode, const std::stop_token& stop);

}  // namespace fuselab
