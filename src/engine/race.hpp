// Times several ways to one result, such as the options of a choice.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/candidate.hpp"

namespace fuselab {

struct RaceEntry {
  std::string label;
  RunReport report;
  std::string error;  // Why it could not run.
};

// In the candidates' order. `on_entry` is given the entries so far, after each.
std::vector<RaceEntry> race(Backend& backend, std::span<const Candidate> candidates, Effort effort,
                            const std::function<void(const std::vector<RaceEntry>&)>& on_entry = {},
                            const std::stop_token& stop = {});

}  // namespace fuselab
