// The plan choices that a plan does not honour, and why. Such a plan still runs, on the planner's own choice.
#pragma once

#include <string>
#include <vector>

#include "compiler/plan.hpp"

namespace fuselab {

struct Refusal {
  std::string node;    // Empty for a choice of the whole graph.
  std::string choice;  // Its name in graph/plan_choices.hpp.
  std::string reason;  // A sentence that names the node.

  bool operator==(const Refusal&) const = default;
};

// For the CPU's groups. It heeds only cuts and intermediates, and ignores the other choices.
std::vector<Refusal> refusals(const Pipeline& pipeline, std::span<const Group> groups, Mode mode);

// For a GPU plan, and the pipeline that it was made from. Cuts count only in a fused plan, and intermediates
// only in a staged one.
std::vector<Refusal> refusals(const Pipeline& pipeline, const Plan& plan, Mode mode);

// The same for the plan that the cost model makes. It plans only if the graph chooses something.
std::vector<Refusal> refusals(const Pipeline& pipeline, Mode mode, const DeviceProfile& device);

}  // namespace fuselab
