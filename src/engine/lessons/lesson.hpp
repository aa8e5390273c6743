// A lesson as a plain value: steps, each with a scene for the window and figures that measure it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/grouping.hpp"
#include "graph/graph.hpp"

namespace fuselab::lessons {

// In the order of quantities().
enum class Quantity {
  time,
  one_by_one,
  upload,
  download,
  with_transfers,
  to_surface,
  to_host,
  latency,
  kernels,
  bytes,
  registers,
  spills,
  shared,
  occupancy,
  operations,
  barriers,
  psnr,
  difference,
  row,
  value,
};

enum class Unit { microseconds, cycles, count, bytes, percent, decibels, levels, plain };

// What it takes to find a quantity out.
enum class Needs { planner, any_backend, gpu };

struct QuantityInfo {
  const char* name;  // In a lesson's file.
  const char* title;
  Unit unit;
  Needs needs;
  bool is_measured;  // Or read from the driver, as in the Kernels tab. Otherwise it is derived from the plan.
};

std::span<const QuantityInfo> quantities();
inline const QuantityInfo& info_of(Quantity quantity) { return quantities()[static_cast<size_t>(quantity)]; }

// `any` is the GPU if there is one.
enum class Processor { any, gpu, cpu };

// One way to run a graph.
struct Setup {
  Graph graph;
  Size size;                   // Of the test image, and of sources.
  std::optional<Graph> image;  // Makes the 8-bit input from the test image, before anything is timed.
  Mode mode = Mode::fused;
  Processor on = Processor::any;
};

// What one bar, or one point of a line, measures.
struct Trial {
  Setup setup;
  std::optional<Setup> against;      // For a PSNR or a difference. With none, it is the test image.
  std::vector<Quantity> quantities;  // The first is drawn, and the others are written beside it.
  std::string of;                    // NODE.NAME for a value, or the memory for a latency.
  size_t kernel = 0;                 // From 1: the one whose time or registers count. 0 is all.
};

struct Case {
  std::string label;
  std::vector<Trial> trials;  // One for each stop of the sweep, or else one.
};

struct Stop {
  double x = 0;  // A size counts as its pixels.
  std::string text;
};

struct Figure {
  std::string title, x_label;
  std::vector<Stop> sweep;  // With none, the figure has bars, or a row of pixels.
  bool log_x = false, log_y = false;
  std::vector<Case> cases;

  [[nodiscard]] Quantity quantity() const { return cases.front().trials.front().quantities.front(); }
};

// What the window shows at a step. It holds the changes of all steps up to that one.
struct Scene {
  Graph graph;
  Size size;                    // Of the test image.
  std::string view = "{}";      // As JSON, which only the window understands.
  std::string shown, selected;  // Nodes; empty for the first output, and for the lab's own choice.
};

struct Step {
  std::string title, text, button;
  Scene scene;
  std::vector<Figure> figures;
};

// The numbers of one case: for each trial its quantities in order, or its row of pixels.
struct Readings {
  std::string device;
  std::vector<std::vector<double>> numbers;

  bool operator==(const Readings&) const = default;
};

// By definition_of() the case.
using Recording = std::map<std::string, Readings>;

struct Lesson {
  std::string name, title, summary;
  std::vector<Step> steps;
  Recording recording;
  std::filesystem::path file;  // Empty for one that is built in.
};

// Throws an Error that names the step and the cause.
Lesson parse_lesson(std::string_view json);

// The graph's node that a figure runs.
std::string result_of(const Graph& graph);

}  // namespace fuselab::lessons
