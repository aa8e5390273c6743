// The CUDA back end's Instruments.
#pragma once

#include "backend/instruments.hpp"
#include "cuda/gpu.hpp"
#include "cuda/programs.hpp"

namespace fuselab {

// Both must outlive them.
std::unique_ptr<Instruments> make_instruments(Gpu& gpu, Programs& programs);

}  // namespace fuselab
