// Lowers one of the user's own filters.
#pragma once

#include "compiler/pipeline_builder.hpp"
#include "graph/graph.hpp"
#include "graph/user_filters.hpp"

namespace fuselab {

// As math_stage(), at the node's settings. Throws a UserFilterError for a read outside the declared radius.
Stage user_stage(const UserFilter& filter, const Node& node, int channels);

// As expand_filter().
Picture expand_user_filter(const UserFilter& filter, PipelineBuilder& builder, const Node& node,
                           std::span<const Picture> inputs);

}  // namespace fuselab
