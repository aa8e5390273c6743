// Builds generated kernels with the host compiler, against cuda_shim.hpp, and runs a plan with them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/plan.hpp"

namespace fuselab::testing {

struct HostRun {
  const Pipeline& pipeline;
  const Plan& plan;
  std::vector<SharedImage> inputs;
  bool to_surface = false;  // A for_screen result comes back as RGBA8, through the surface.
  std::function<void(std::string&)> tamper = nullptr;  // Edits each kernel's source first.
};

std::vector<Image> run_on_host(const HostRun& run);

// Whether the host fuses multiply-adds. Without that, the shim and the CPU back end round differently.
inline bool host_has_fma() { return __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2"); }

}  // namespace fuselab::testing
