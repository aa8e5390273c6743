#include "engine/race.hpp"

#include "core/error.hpp"

namespace fuselab {

std::vector<RaceEntry> race(Backend& backend, std::span<const Candidate> candidates, Effort effort,
                            const std::function<void(const std::vector<RaceEntry>&)>& on_entry,
                            const std::stop_token& stop) {
  // All compile side by side. The newest request is served first, so the first to run is asked for last.
  std::vector<Job> jobs(candidates.size());
  std::vector<std::string> errors(candidates.size());
  for (size_t i = candidates.size(); i-- > 0;) {
    try {
      jobs[i] = job_of(candidates[i]);
      backend.prepare(jobs[i], candidates[i].mode);
    } catch (const Error& error) {
      errors[i] = error.what();
    }
  }

  std::vector<RaceEntry> entries;
  for (size_t i = 0; i < candidates.size(); ++i) {
    throw_if_cancelled(stop);
    RaceEntry& entry = entries.emplace_back(RaceEntry{candidates[i].label, {}, errors[i]});
    try {
      if (entry.error.empty()) entry.report = backend.measure(jobs[i], candidates[i].mode, effort, stop);
    } catch (const Error& error) {
      entry.error = error.what();
    }
    if (on_entry) on_entry(entries);
  }
  return entries;
}

}  // namespace fuselab
