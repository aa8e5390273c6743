// Narrow intermediates: the staged plan may round what passes between nodes to float16 or 8 bits.
#pragma once

#include <memory>

#include "compiler/overrides.hpp"

namespace fuselab {

// The GPU stores a rounded value in its narrow type. The CPU keeps the same value in float planes.
enum class Narrowing { of_memory, of_values_only };

// The pipeline from which to plan this mode. That is `pipeline` itself, unless the mode is staged and the
// graph asks for narrow intermediates: then a stage that rounds follows each value that leaves its node.
std::shared_ptr<const Pipeline> pipeline_for(std::shared_ptr<const Pipeline> pipeline, Mode mode,
                                             Narrowing narrowing = Narrowing::of_memory);
Pipeline pipeline_for(const Pipeline& pipeline, Mode mode);

// Whether the staged plan is meant to differ from the fused one.
bool rounds_intermediates(const Pipeline& pipeline);

// Whether `user` takes this computed value from another node.
bool passes_between_nodes(const Pipeline& pipeline, StageId value, StageId user);

bool is_rounding(const Stage& stage);

// The type of a computed value's planes in memory.
Storage storage_of(const Pipeline& pipeline, StageId id);
constexpr int bytes_of(Storage storage) { return 4 >> static_cast<int>(storage); }

}  // namespace fuselab
