#include "cpu/tap_lists.hpp"

#include <algorithm>
#include <limits>
#include <span>

namespace fuselab::cpu {

TapLists::List TapLists::rearrange(const ResampleTable& table) {
  List list{std::vector<WeightedSource>(table.sources.size()),
            std::vector<int>(table.length, std::numeric_limits<int>::max()),
            std::vector<int>(table.length, 0)};
  for (int i = 0; i < table.length; ++i) {
    for (int j = 0; j < table.taps; ++j) {
      const size_t entry = static_cast<size_t>(j) * table.length + i;
      list.taps[static_cast<size_t>(i) * table.taps + j] = {table.sources[entry], table.weights[entry]};
      list.lowest[i] = std::min(list.lowest[i], table.sources[entry]);
      list.highest[i] = std::max(list.highest[i], table.sources[entry]);
    }
  }
  return list;
}

void TapLists::prepare(const Pipeline& pipeline) {
  std::erase_if(lists_, [&](const auto& entry) {
    return std::ranges::find(pipeline.stages, entry.first, &Stage::resampling) == pipeline.stages.end();
  });
  for (const Stage& stage : pipeline.stages) {
    if (stage.resampling && !lists_.contains(stage.resampling)) {
      lists_.emplace(stage.resampling, rearrange(*stage.resampling));
    }
  }
}

const WeightedSource* TapLists::taps_of(const Stage& stage, int output) const {
  return &lists_.at(stage.resampling).taps[static_cast<size_t>(output) * stage.resampling->taps];
}

Rect TapLists::region_read(const Stage& stage, Rect wanted) const {
  if (stage.kind != StageKind::resample) return input_region(stage, wanted);
  const List& list = lists_.at(stage.resampling);
  const bool across = stage.resampling->axis == Axis::across;
  int& begin = across ? wanted.x0 : wanted.y0;
  int& end = across ? wanted.x1 : wanted.y1;
  const int lowest = std::ranges::min(std::span(list.lowest).subspan(begin, end - begin));
  const int highest = std::ranges::max(std::span(list.highest).subspan(begin, end - begin));
  begin = lowest;
  end = highest + 1;
  return wanted;
}

}  // namespace fuselab::cpu
