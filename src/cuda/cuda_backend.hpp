// The back end for NVIDIA GPUs. This header needs no CUDA header, and the programs start without the driver.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "compiler/device_profile.hpp"

namespace fuselab {

// Throws an Error that says what is missing and what to install.
std::unique_ptr<Backend> make_cuda_backend();

// This machine's GPU or, with none, a recent card.
DeviceProfile profile_for_planning();

// One line of `fuselab-cli doctor`.
struct Finding {
  std::string subject, detail;
  std::string remedy;  // Empty when all is well.
};

// The driver, the device and its memory sizes, NVRTC and the kernel cache.
std::vector<Finding> examine_cuda();

}  // namespace fuselab
