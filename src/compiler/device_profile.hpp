// The limits and rates of a GPU, which are all that the planner knows of it.
#pragma once

#include <cstdint>
#include <string>

namespace fuselab {

struct DeviceProfile {
  std::string name;
  int architecture = 0;  // The compute capability: 90 for 9.0.
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0, blocks_per_multiprocessor = 0, registers_per_multiprocessor = 0;
  int shared_bytes_per_block = 0, shared_bytes_per_multiprocessor = 0;
  int64_t l2_bytes = 0;
  double clock_mhz = 0;
  double memory_gb_per_s = 0;  // The bus's peak.
};

DeviceProfile h100_profile();
// A small card: a GeForce RTX 3050 for laptops, held to 48 KB of shared memory a block.
DeviceProfile laptop_profile();

}  // namespace fuselab
