// Times several ways to one result, such as the options of a choice.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/candidate.hpp"

namespace fuselab {

struct ComingRun {
  Job job;
  Mode mode = Mode::fused;
};

// Starts compiling them all, so that they get ready in this order. One that has no pipeline is passed over,
// and one that fails is left to say so when it runs.
void compile_side_by_side(Backend& backend, std::span<const ComingRun> runs);

struct RaceEntry {
  std::string label;
  RunReport report;
  std::string error;  // Why it could not run.
};

using JobOf = std::function<Job(const Candidate&)>;

// In the candidates' order. `on_entry` is given the entries so far, after each.
std::vector<RaceEntry> race(Backend& backend, std::span<const Candidate> candidates, const JobOf& job_for,
                            Effort effort,
                            const std::function<void(const std::vector<RaceEntry>&)>& on_entry = {},
                            const std::stop_token& stop = {});

}  // namespace fuselab
