// How long one read of GPU memory takes when nothing else runs.
#pragma once

#include "cuda/gpu.hpp"

namespace fuselab {

// In clock cycles, for reads that are spread over `bytes`: the fewer, the nearer the cache that holds them.
double read_latency(Gpu& gpu, CompileQueue& queue, int64_t bytes, bool through_texture,
                    const std::stop_token& stop);

}  // namespace fuselab
