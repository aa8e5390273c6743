// A pipeline's resampling tables in the order in which the CPU reads them: each output's taps side by side.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "compiler/pipeline.hpp"
#include "cpu/routines.hpp"

namespace fuselab::cpu {

class TapLists {
 public:
  // Makes the lists of this pipeline, keeping those that it shares with the last.
  void prepare(const Pipeline& pipeline);

  [[nodiscard]] const WeightedSource* taps_of(const Stage& stage, int output) const;

  // As input_region(), but tight under `wrap` too, where only the tiles at the two ends read the far side.
  [[nodiscard]] Rect region_read(const Stage& stage, Rect wanted) const;

 private:
  struct List {
    std::vector<WeightedSource> taps;
    std::vector<int> lowest, highest;  // By output, of its own sources.
  };
  static List rearrange(const ResampleTable& table);

  std::map<std::shared_ptr<const ResampleTable>, List> lists_;
};

}  // namespace fuselab::cpu
