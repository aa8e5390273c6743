// Asks NVRTC whether it accepts a kernel. It needs no GPU.
#pragma once

#include <stop_token>
#include <string>

namespace fuselab {

// Throws as compile_kernel() does. With no NVRTC nothing runs on a GPU, so there is nothing to refuse.
void compile_on_trial(const std::string& source, const std::stop_token& stop);

}  // namespace fuselab
