// How large a graph may be. All are far above real use, and keep a wrong file from taking minutes or
// gigabytes.
#pragma once

#include <cstddef>

namespace fuselab {

constexpr size_t max_graph_nodes = 10'000;
constexpr size_t max_chain_bytes = size_t{1} << 20;
constexpr size_t max_step_params = 100;  // In one step of a chain.

constexpr size_t max_json_bytes = size_t{16} << 20;
constexpr size_t max_json_nesting = 100;
constexpr size_t max_json_values = 1'000'000;
constexpr size_t max_json_keys = 1'000;  // In one object.

}  // namespace fuselab
