// Finds and prints the plan choices that were not honoured, for `apply`, `explain` and `bench`.
#pragma once

#include <nlohmann/json.hpp>
#include <ostream>

#include "cli/console.hpp"
#include "compiler/intermediates.hpp"
#include "compiler/refusals.hpp"
#include "core/text.hpp"
#include "cpu/cpu_refusals.hpp"
#include "cuda/cuda_backend.hpp"

namespace fuselab::cli {

// On the CPU, these include every choice that is for a GPU.
inline std::vector<Refusal> refusals_on(const Backend& backend, const Pipeline& pipeline, Mode mode) {
  if (!pipeline.overrides) return {};
  if (backend.name() != "cpu") return refusals(pipeline, mode, profile_for_planning());
  std::vector<Refusal> refused = cpu_refusals(pipeline, mode);
  for (const auto& [node, choices] : pipeline.overrides->nodes) {
    for (const auto& [choice, is_made] : {std::pair{"block", choices.launch.block != Size{}},
                                          {"pixels", choices.launch.pixels != 0},
                                          {"registers", choices.launch.registers != 0},
                                          {"memory", choices.memory != MemoryPath::automatic},
                                          {"taps", choices.taps != TapMemory::automatic}}) {
      if (is_made)
        refused.push_back({node, choice, "It is for a GPU, and " + in_quotes(node) + " ran on the CPU."});
    }
  }
  return refused;
}

// For a command that makes only one of the two plans.
inline void add_choices_of_other_mode(const Pipeline& pipeline, Mode mode, std::vector<Refusal>& refused) {
  if (mode == Mode::fused && rounds_intermediates(pipeline))
    refused.push_back({"", "intermediates", "It holds only in the staged plan; add --mode staged."});
  if (mode == Mode::fused || !pipeline.overrides) return;
  for (const auto& [node, choices] : pipeline.overrides->nodes) {
    if (choices.cut == Cut::forbid)
      refused.push_back(
          {node, "cut", "The staged plan cuts after every node, and so after " + in_quotes(node) + "."});
  }
}

// As --set spells it.
inline std::string setting_of(const Refusal& refusal) {
  return refusal.node + (refusal.node.empty() ? "" : ".") + "plan." + refusal.choice;
}

inline Json refusals_as_json(const std::vector<Refusal>& refused) {
  Json list = Json::array();
  for (const auto& [node, choice, reason] : refused)
    list.push_back({{"node", node}, {"choice", choice}, {"reason", reason}});
  return list;
}

inline void print_refusals(const std::vector<Refusal>& refused, const std::string& plan, std::ostream& out) {
  if (!refused.empty()) out << "\nNot honoured in " << plan << ":\n";
  for (const Refusal& refusal : refused) out << "  " << setting_of(refusal) << ": " << refusal.reason << '\n';
}

}  // namespace fuselab::cli
