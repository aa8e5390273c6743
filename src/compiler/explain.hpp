// A plan in words and numbers, for `fuselab-cli explain`. It needs no GPU.
#pragma once

#include <string>
#include <vector>

#include "compiler/device_profile.hpp"
#include "compiler/grouping.hpp"

namespace fuselab {

struct KernelExplanation {
  std::vector<std::string> nodes;
  int64_t bytes_read = 0, bytes_written = 0;
  std::string cut_reason;
  Size tile;                          // The output pixels of one block.
  int threads = 0, shared_bytes = 0;  // A pass has no one shape of block, and reports 0.
  double estimated_us = 0;
  std::string source;
  int64_t bytes_copied = 0;  // Into CUDA arrays before it starts. The bytes read and written include them.
};

std::vector<KernelExplanation> explain(const Pipeline& lowered, Mode mode, const DeviceProfile& device);

}  // namespace fuselab
