// The chains that docs/performance.md reports, and their input.
#include "cli/workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "cli/console.hpp"
#include "core/text.hpp"

namespace fuselab::cli {

std::span<const Workload> workloads() {
  static constexpr auto all = std::to_array<Workload>({
      {"tone", "brightness 1.1 | gamma 0.8 | contrast 1.2"},
      {"unsharp", "unsharp sigma=2 radius=6 amount=1 | brightness 1.1 | gamma 0.8 | contrast 1.2"},
      {"edges", "luma | gaussian sigma=1 radius=2 | sobel"},
      {"denoise",
       "median 1 | bilateral radius=3 sigma_space=2 sigma_range=0.1 | brightness 1.1 | gamma 0.8 | contrast "
       "1.2"},
      {"upscale", "resize 2 method=bicubic | brightness 1.1 | gamma 0.8 | contrast 1.2", 2},
  });
  return all;
}

std::string workload_names() {
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) names.emplace_back(workload.name);
  return joined(names);
}

const Workload& find_workload(std::string_view name) {
  const auto found = std::ranges::find(workloads(), name, &Workload::name);
  if (found == workloads().end()) {
    throw UsageError("there is no workload " + in_quotes(name) + "; choose from " + workload_names() +
                     ", or give your own with --graph or --chain");
  }
  return *found;
}

Image make_bench_image(const ImageInfo& info, uint32_t seed) {
  Image image(info);
  std::minstd_rand generator(seed + 1);
  std::normal_distribution<float> noise(0, 15);
  std::vector<float> across(info.size.width);
  for (int c = 0; c < info.colour_channels(); ++c) {
    for (int x = 0; x < info.size.width; ++x)
      across[x] = static_cast<float>(90 * std::sin(x / (37.0 + 11 * c)));
    for (int y = 0; y < info.size.height; ++y) {
      const auto down = static_cast<float>(std::cos(y / (53.0 - 7 * c)));
      for (int x = 0; x < info.size.width; ++x) {
        image.set(x, y, c, std::clamp(128 + across[x] * down + noise(generator), 0.0F, 255.0F) / 255);
        if (c == 2) image.set(x, y, 3, 1);
      }
    }
  }
  return image;
}

}  // namespace fuselab::cli
