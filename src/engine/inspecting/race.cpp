#include "engine/inspecting/race.hpp"

#include <ranges>

#include "core/error.hpp"

namespace fuselab {

void compile_side_by_side(Backend& backend, std::span<const ComingRun> runs) {
  // The newest request is served first.
  for (const ComingRun& run : std::views::reverse(runs)) {
    try {
      if (run.job.pipeline) backend.prepare(run.job, run.mode);
    } catch (const Error&) {
      continue;
    }
  }
}

std::vector<RaceEntry> race(Backend& backend, std::span<const Candidate> candidates, const JobOf& job_for,
                            Effort effort, const std::function<void(const std::vector<RaceEntry>&)>& on_entry,
                            const std::stop_token& stop) {
  std::vector<ComingRun> runs(candidates.size());
  std::vector<std::string> errors(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    try {
      runs[i] = {job_for(candidates[i]), candidates[i].mode};
    } catch (const Error& error) {
      errors[i] = error.what();
    }
  }
  compile_side_by_side(backend, runs);

  std::vector<RaceEntry> entries;
  for (size_t i = 0; i < candidates.size(); ++i) {
    throw_if_cancelled(stop);
    RaceEntry& entry = entries.emplace_back();
    entry.label = candidates[i].label;
    entry.error = errors[i];
    try {
      if (entry.error.empty()) entry.report = backend.measure(runs[i].job, runs[i].mode, effort, stop);
    } catch (const Error& error) {
      entry.error = error.what();
    }
    if (on_entry) on_entry(entries);
  }
  return entries;
}

}  // namespace fuselab
