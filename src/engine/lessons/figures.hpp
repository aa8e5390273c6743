// Finds the numbers of a lesson's figures: on this machine where it can, or else in the recording.
#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "engine/lessons/lesson.hpp"

namespace fuselab::lessons {

struct CaseResult {
  Readings readings;  // Trials are added as they end.
  std::string card;   // That the plan is for. With no GPU, it is not the readings' device.
  bool is_recorded = false;
  std::string error;  // Why there will be no more.
};

// By figure, and then by case.
using Results = std::vector<std::vector<CaseResult>>;

// What is known before anything has run.
Results known_results(std::span<const Figure> figures, const Recording& recording, bool has_gpu);

// Cases for the CPU run there whatever the back end. `so_far` is called after each trial. If the run is
// cancelled, what it was last given can be `begun` for the next, which then does only the other trials.
Results run_figures(Backend& backend, std::span<const Figure> figures, const Recording& recording,
                    const Results& begun = {}, const std::function<void(const Results&)>& so_far = {},
                    const std::stop_token& stop = {});

// Lowers all that the trial would run, and throws if it cannot.
void check_trial(const Trial& trial);

}  // namespace fuselab::lessons
