// Finds the numbers of a lesson's figures: on this machine where it can, or else in the recording.
#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "engine/lessons/lesson.hpp"

namespace fuselab::lessons {

struct CaseResult {
  Readings readings;  // Trials are added as they end.
  bool is_recorded = false;
  std::string error;  // Why there will be no more.
};

// By figure, and then by case.
using Results = std::vector<std::vector<CaseResult>>;

// What is known before anything has run.
Results known_results(std::span<const Figure> figures, const Recording& recording, bool has_gpu);

// Cases for the CPU run there whatever the back end. `so_far` is called after each trial.
Results run_figures(Backend& backend, std::span<const Figure> figures, const Recording& recording,
                    const std::function<void(const Results&)>& so_far = {}, const std::stop_token& stop = {});

// Lowers all that the trial would run, and throws if it cannot.
void check_trial(const Trial& trial);

// Where a figure's numbers come from, a line for each source: "Time: measured on NVIDIA H100".
std::vector<std::string> sources_of(const Figure& figure, std::span<const CaseResult> results);

// With its unit: "24.1 µs", "31.2 dB".
std::string format_reading(double number, Unit unit);

}  // namespace fuselab::lessons
