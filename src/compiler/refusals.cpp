#include "compiler/refusals.hpp"

#include <algorithm>

#include "compiler/overrides.hpp"
#include "core/text.hpp"

namespace fuselab {

std::vector<Refusal> refusals(const Pipeline& pipeline, const Plan& /*plan*/, Mode /*mode*/) {
  std::vector<Refusal> found;
  if (!pipeline.overrides) return found;
  for (const auto& [id, choices] : pipeline.overrides->nodes) {
    const auto is_its_stencil = [&, &id = id](const Stage& stage) {
      return stage.kind == StageKind::stencil && pipeline.node_ids[stage.nodes.front()] == id;
    };
    if (choices.memory != MemoryPath::automatic && std::ranges::none_of(pipeline.stages, is_its_stencil))
      found.push_back({id, "memory", in_quotes(id) + " has no stencil."});
  }
  return found;
}

std::vector<Refusal> refusals(const Pipeline& pipeline, Mode mode, const DeviceProfile& device) {
  if (!pipeline.overrides) return {};
  PlanOptions options;
  options.grouping.mode = mode;
  return refusals(pipeline, make_plan(pipeline, device, options), mode);
}

}  // namespace fuselab
