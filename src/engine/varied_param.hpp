// A parameter that a search or a sweep tries other values of.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace fuselab {

struct VariedParam {
  std::string node, param;
  // For a number. By default it is the slider's, widened to hold the present value.
  std::optional<std::pair<double, double>> range = {};

  [[nodiscard]] std::string name() const { return node + "." + param; }
  bool operator==(const VariedParam&) const = default;
};

}  // namespace fuselab
