// Times a program by the method of docs/performance.md.
#pragma once

#include "cuda/execution.hpp"

namespace fuselab {

// The whole is timed in replays of a CUDA graph, and each kernel between events. The events cost a
// microsecond or two, so the kernels' times may add up to a little more than the whole.
RunReport time_program(Gpu& gpu, const Job& job, const Program& program, Effort effort,
                       const std::stop_token& stop);

}  // namespace fuselab
