// The named workloads of `bench`, and the picture that they run on.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/image.hpp"

namespace fuselab::cli {

struct Workload {
  std::string_view name, chain;
  int enlargement =
      1;  // The generated input is this much smaller, so that all workloads write as many pixels.
};

std::span<const Workload> workloads();
// "tone, unsharp, ..."
std::string workload_names();
// Throws a UsageError for an unknown name.
const Workload& find_workload(std::string_view name);

// Smooth waves under Gaussian noise, opaque. A flat picture would flatter filters whose work depends on the
// data.
Image make_bench_image(const ImageInfo& info, uint32_t seed);

}  // namespace fuselab::cli
