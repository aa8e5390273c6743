// Prints the plan choices that were not honoured, for `explain` and `bench`.
#pragma once

#include <nlohmann/json.hpp>
#include <ostream>

#include "cli/console.hpp"
#include "compiler/refusals.hpp"

namespace fuselab::cli {

inline Json refusals_as_json(const std::vector<Refusal>& refused) {
  Json list = Json::array();
  for (const auto& [node, choice, reason] : refused)
    list.push_back({{"node", node}, {"choice", choice}, {"reason", reason}});
  return list;
}

inline void print_refusals(const std::vector<Refusal>& refused, const std::string& plan, std::ostream& out) {
  if (!refused.empty()) out << "\nNot honoured in " << plan << ":\n";
  for (const auto& [node, choice, reason] : refused)
    out << "  " << node << (node.empty() ? "" : ".") << "plan." << choice << ": " << reason << '\n';
}

}  // namespace fuselab::cli
