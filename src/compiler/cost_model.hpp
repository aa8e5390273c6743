// Predicts a kernel's time from what it asks of the GPU.
#pragma once

#include "compiler/device_profile.hpp"
#include "compiler/patch_work.hpp"

namespace fuselab {

struct Demand {
  double blocks = 0;
  int threads = 0, shared_bytes = 0;  // Of one block.
  double registers = 0;               // Of one thread.
  double bytes = 0;                   // To and from global memory.
  Work warps;                         // All of a block's warps together.
  Work path;                          // Its busiest thread, from start to end.
  int barriers = 0;
};

// How many blocks one multiprocessor holds at once.
int resident_blocks(const Demand& demand, const DeviceProfile& device);

// The cycles for which this work occupies a multiprocessor, if nothing stalls it.
double busy_cycles(const Work& warps);

double predicted_us(const Demand& demand, const DeviceProfile& device);

}  // namespace fuselab
