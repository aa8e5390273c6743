// The terms in which a grid, a sweep or a search is asked for.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace fuselab {

constexpr size_t most_grid_candidates = 12;

// The score that decides which is best.
enum class Ranking { psnr, ssim, flip };

// A parameter of which other values are tried.
struct VariedParam {
  std::string node, param;
  // For a number. By default it is the slider's, widened to hold the present value.
  std::optional<std::pair<double, double>> range = {};

  [[nodiscard]] std::string name() const { return node + "." + param; }
  bool operator==(const VariedParam&) const = default;
};

}  // namespace fuselab
