// One time from several tries.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <numeric>
#include <stop_token>
#include <vector>

#include "core/error.hpp"

namespace fuselab {

inline double median(std::vector<double> samples) {
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  std::ranges::nth_element(samples, middle);
  return *middle;
}

// The median of a few tries, or of fewer when they are slow.
inline double typical_us(const std::function<double()>& time_once, const std::stop_token& stop) {
  constexpr size_t most_tries = 9;
  constexpr double enough_us = 30000;
  std::vector<double> samples;
  while (samples.size() < most_tries && std::reduce(samples.begin(), samples.end()) < enough_us) {
    throw_if_cancelled(stop);
    samples.push_back(time_once());
  }
  return median(samples);
}

// By the host's clock. The first run is not timed, as it may load and allocate.
inline double typical_host_us(const std::function<void()>& run, const std::stop_token& stop) {
  run();
  const auto time_once = [&] {
    const auto start = std::chrono::steady_clock::now();
    run();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  };
  return typical_us(time_once, stop);
}

}  // namespace fuselab
