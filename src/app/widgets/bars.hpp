// Labelled horizontal bars, as for the entries of a race.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "app/probe.hpp"
#include "app/widgets/theme.hpp"
#include "app/widgets/units.hpp"

namespace fuselab {

struct Bar {
  std::string label;
  std::optional<double> value;  // Not negative. None while it is awaited, or if there is a reason.
  std::string reason{};         // Why it is impossible.
  std::string detail{};         // Shows when the pointer rests on it.
  bool in_use = false;
};

struct BarOptions {
  enum class Best { lowest, highest, none };

  std::function<std::string(double)> format = format_time;  // A value with its unit.
  Best best = Best::lowest;
  bool clickable = false;
  float text_size = normal_text - 1;
  bool stale = false;  // The values are of an earlier graph, and are dimmed.
};

// Fills the width, with a row for each. Returns the bar that was clicked. The probe calls a row "bar/LABEL".
std::optional<size_t> draw_bars(std::span<const Bar> bars, Probe& probe, const BarOptions& options = {});

}  // namespace fuselab
