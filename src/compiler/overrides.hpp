// The user's plan choices, as the compiler reads them. graph/plan_choices.hpp has their names and help.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "compiler/grouping.hpp"

namespace fuselab {

struct Graph;

enum class Cut { automatic, force, forbid };
enum class MemoryPath { automatic, global, shared, texture_array, texture_linear, hybrid };
enum class TapMemory { automatic, constant, global };
enum class Storage { float32, float16, byte };

// What holds for a whole kernel. Zero leaves it to the planner.
struct LaunchChoices {
  Size block;  // In threads.
  int pixels = 0, registers = 0;

  bool operator==(const LaunchChoices&) const = default;
};

struct NodeChoices {
  Cut cut = Cut::automatic;
  LaunchChoices launch;
  MemoryPath memory = MemoryPath::automatic;
  TapMemory taps = TapMemory::automatic;
};

struct Overrides {
  std::map<std::string, NodeChoices> nodes;  // By id: only those that choose something.
  Storage intermediates = Storage::float32;
  bool pinned = false;  // Tuning is off.

  [[nodiscard]] uint64_t hash() const;
};

// For the nodes that `pipeline` computes, which must be valid. Null if nothing is chosen.
std::shared_ptr<const Overrides> read_overrides(const Graph& graph, const Pipeline& pipeline);

}  // namespace fuselab
