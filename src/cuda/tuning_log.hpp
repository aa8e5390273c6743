// The winners of past tuning runs, in a text file that only grows: one line each.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "compiler/plan.hpp"

namespace fuselab {

class TuningLog {
 public:
  // Lines that make no sense are skipped.
  explicit TuningLog(std::filesystem::path path);

  Experience experience;

  // By the key of a pipeline's shape and mode: none if it was never tuned.
  [[nodiscard]] std::optional<double> eagerness(uint64_t plan) const;

  void record_tiling(uint64_t group, const Tiling& tiling);
  void record_eagerness(uint64_t plan, double eagerness);

 private:
  void append(const std::string& line) const;

  std::filesystem::path path_;
  std::map<uint64_t, int> eagerness_percent_;
};

}  // namespace fuselab
