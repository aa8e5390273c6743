// The second pass: from stages to GPU kernels.
#pragma once

#include <map>
#include <vector>

#include "compiler/schedule.hpp"

namespace fuselab {

struct Kernel {
  Group group;
  Dataflow flow;
  Schedule schedule;
  int spills = 0;        // Those of earlier tries that it was planned around.
  bool generic = false;  // Radii, choices and borders are arguments, so one binary serves every setting.
};

// A pass brings its own kernels, so it has no flow, and of a schedule only the time.
Kernel pass_kernel(const Pipeline& pipeline, Group group);

using Plan = std::vector<Kernel>;

// What compiling and timing have taught about kernels, by the shape of their group.
struct Experience {
  std::map<uint64_t, Tiling> fastest;
  std::map<uint64_t, int> spills;  // Each spill shrinks the patches, and in the end forces a cut.
};

struct PlanOptions {
  GroupingOptions grouping;
  const Experience* experience = nullptr;
  uint32_t variation = 0;  // Other than 0, it seeds arbitrary tilings in place of the best.
};

// Whether timing may choose the group's tiling. It may not where the user has chosen any part of it.
bool is_tunable(const Pipeline& pipeline, const Group& group);

// For a staged plan, the pipeline must come from pipeline_for() in intermediates.hpp.
Plan make_plan(const Pipeline& pipeline, const DeviceProfile& device, const PlanOptions& options);

// Up to `count` distinct kernels for the group, the most promising first.
std::vector<Kernel> rival_kernels(const Pipeline& pipeline, const Group& group, const DeviceProfile& device,
                                  int count);

// Spills that the planner answers with smaller patches before it cuts the group.
constexpr int spills_before_cut = 2;

}  // namespace fuselab
