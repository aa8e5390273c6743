#include "compiler/refusals.hpp"

#include <algorithm>

#include "compiler/code_length.hpp"
#include "compiler/intermediates.hpp"
#include "core/text.hpp"

namespace fuselab {
namespace {

// The instructions of the longest phase with so many pixels a thread, in the patch that makes it shortest.
double code_with(int pixels, const Pipeline& pipeline, const Dataflow& flow) {
  double longest = 0;
  for (int phase = 0; phase < std::ssize(flow.phases); ++phase) {
    const auto code = [&](int width) {
      return count_patch_work(pipeline, flow, phase, width).of_height(pixels / width).code;
    };
    longest = std::max(longest, std::min(code(1), code(pixels % wide_patch == 0 ? wide_patch : 1)));
  }
  return longest;
}

// Compares what one node asks for with what a plan does.
class Auditor {
 public:
  Auditor(const Pipeline& pipeline, const std::string& node, const NodeChoices& choices,
          std::vector<Refusal>& found)
      : pipeline_(pipeline), node_(node), name_(in_quotes(node)), choices_(choices), found_(found) {
    for (StageId id = 0; id < pipeline.size(); ++id) {
      if (computes(pipeline, node, id)) stages_.push_back(id);
    }
  }

  void check_cut(std::span<const Group> groups) {
    if (choices_.cut == Cut::automatic) return;
    if (stages_.empty()) return refuse("cut", lack_of("result of its own"));
    if (choices_.results.empty())
      return refuse("cut", name_ + " passes its input on, so the cut belongs to the node before it.");
    for (const Group& group : groups) {
      for (const StageId user : group.stages) {
        for (const StageId value : pipeline_[user].inputs) {
          if (!is_cut_between(pipeline_, node_, value, user)) continue;
          const Group& maker = *std::ranges::find_if(groups, [&](const Group& g) { return holds(g, value); });
          if (choices_.cut == Cut::forbid && &maker != &group)
            return refuse("cut", "The cut after " + name_ + " has to stay. " + maker.cut_reason);
          if (choices_.cut == Cut::force && &maker == &group)
            return refuse("cut", "The result of " + name_ + " is also a step inside another node.");
        }
      }
    }
  }

  void check_kernels(const Plan& plan) {
    check_launch(plan, "block", &LaunchChoices::block);
    check_launch(plan, "pixels", &LaunchChoices::pixels);
    check_launch(plan, "registers", &LaunchChoices::registers);
    if (choices_.memory != MemoryPath::automatic) check_memory(plan);
    if (choices_.taps != TapMemory::automatic) check_taps();
  }

 private:
  static bool holds(const Group& group, StageId id) { return std::ranges::binary_search(group.stages, id); }

  void refuse(const char* choice, std::string reason) {
    found_.push_back({node_, choice, std::move(reason)});
  }

  [[nodiscard]] std::string lack_of(const std::string& what) const {
    if (stages_.empty()) return name_ + " computes nothing here, so it has no " + what + ".";
    if (!choices_.is_pass) return name_ + " has no " + what + ".";
    return name_ + " runs as a whole-image pass with kernels of its own, so it has no " + what + ".";
  }

  // The node that came first with another wish for one of these stages.
  [[nodiscard]] std::string rival_in(std::span<const StageId> stages, auto wish) const {
    for (const StageId id : stages) {
      for (const int node : pipeline_[id].nodes) {
        const std::string& other = pipeline_.node_ids[node];
        const NodeChoices& choices = choices_of(pipeline_, other);
        if (!choices.is_pass && wish(choices) != wish(NodeChoices{})) return in_quotes(other);
      }
    }
    return "another node";
  }

  // Why the scheduler found no tiling with this choice.
  [[nodiscard]] std::string misfit_of(std::string_view choice, const Kernel& kernel) const {
    const int pixels = choices_.launch.pixels;
    const double code = choice == "pixels" && pixels > 1 ? code_with(pixels, pipeline_, kernel.flow) : 0;
    if (code <= longest_chosen_code)
      return "The tiles of the kernel of " + name_ + " would not fit in shared memory.";
    return "The kernel of " + name_ + " would be too slow to compile: " + std::to_string(pixels) +
           " pixels a thread make about " + format_fixed(code, 0) + " instructions, and the limit is " +
           format_fixed(longest_chosen_code, 0) + ".";
  }

  template <class T>
  void check_launch(const Plan& plan, const char* choice, T LaunchChoices::* member) {
    const T wanted = choices_.launch.*member;
    if (wanted == T{}) return;
    if (choices_.is_pass) return refuse(choice, lack_of("generated kernel to shape"));
    bool has_kernel = false;
    for (const Kernel& kernel : plan) {
      const Group& group = kernel.group;
      if (is_pass(pipeline_, group) ||
          std::ranges::none_of(stages_, [&](StageId id) { return holds(group, id); }))
        continue;
      has_kernel = true;
      if (launch_choices(pipeline_, group).*member != wanted) {
        const std::string rival =
            rival_in(group.stages, [&](const NodeChoices& c) { return c.launch.*member; });
        return refuse(choice, name_ + " shares a kernel with " + rival +
                                  ", which chooses otherwise. Force a cut between them, or choose alike.");
      }
      if (kernel.schedule.tiling.chosen.*member != wanted) return refuse(choice, misfit_of(choice, kernel));
    }
    if (!has_kernel) refuse(choice, lack_of("generated kernel to shape"));
  }

  void refuse_for_rival(const char* choice, StageId id, auto wish) {
    refuse(choice,
           name_ + " shares its work with " + rival_in({&id, 1}, wish) + ", which chooses otherwise.");
  }

  void check_memory(const Plan& plan) {
    std::string obstacle;
    bool is_taken = false;
    for (const StageId id : stages_) {
      if (choices_.is_pass || !has_memory_path(pipeline_[id])) continue;
      if (const char* cause = path_obstacle(pipeline_, id, choices_.memory)) {
        obstacle = name_ + " " + cause;
        continue;
      }
      if (path_of(pipeline_, id) != choices_.memory)
        return refuse_for_rival("memory", id, [](const NodeChoices& c) { return c.memory; });
      if (choices_.memory == MemoryPath::shared && !reads_tile(plan, id))
        return refuse("memory", "The tile of " + name_ + " with its apron would not fit in shared memory.");
      is_taken = true;
    }
    if (!is_taken) refuse("memory", obstacle.empty() ? lack_of("stencil") : obstacle);
  }

  static bool reads_tile(const Plan& plan, StageId id) {
    for (const Kernel& kernel : plan) {
      for (const Phase& phase : kernel.flow.phases) {
        const auto reader = std::ranges::find(phase.readers, id, &Reader::stage);
        if (reader != phase.readers.end()) return reader->tile.has_value();
      }
    }
    return false;
  }

  void check_taps() {
    bool is_taken = false;
    for (const StageId id : stages_) {
      if (!has_taps(pipeline_[id])) continue;
      if (has_global_taps(pipeline_, id) != (choices_.taps == TapMemory::global))
        return refuse_for_rival("taps", id, [](const NodeChoices& c) { return c.taps; });
      is_taken = true;
    }
    if (!is_taken) refuse("taps", lack_of("stencil with a table of weights"));
  }

  const Pipeline& pipeline_;
  const std::string& node_;
  std::string name_;
  const NodeChoices& choices_;
  std::vector<Refusal>& found_;
  std::vector<StageId> stages_;
};

void check_intermediates(const Pipeline& pipeline, std::vector<Refusal>& found) {
  for (StageId user = 0; user < pipeline.size(); ++user) {
    for (const StageId value : pipeline[user].inputs) {
      const Stage& pass = pipeline[pipeline[user].pass ? user : value];
      if (!pass.pass || !passes_between_nodes(pipeline, value, user)) continue;
      const Refusal refusal{"", "intermediates",
                            in_quotes(pipeline.node_ids[pass.nodes.front()]) +
                                " has a whole-image pass, so what that reads and writes stays float32."};
      if (std::ranges::count(found, refusal) == 0) found.push_back(refusal);
    }
  }
}

}  // namespace

std::vector<Refusal> refusals(const Pipeline& pipeline, std::span<const Group> groups, Mode mode) {
  std::vector<Refusal> found;
  if (!pipeline.overrides) return found;
  if (mode == Mode::staged) {
    if (rounds_intermediates(pipeline)) check_intermediates(pipeline, found);
    return found;
  }
  for (const auto& [node, choices] : pipeline.overrides->nodes)
    Auditor(pipeline, node, choices, found).check_cut(groups);
  return found;
}

std::vector<Refusal> refusals(const Pipeline& pipeline, const Plan& plan, Mode mode) {
  if (!pipeline.overrides) return {};
  std::vector<Group> groups;
  for (const Kernel& kernel : plan) groups.push_back(kernel.group);
  std::vector<Refusal> found = refusals(pipeline, groups, mode);
  for (const auto& [node, choices] : pipeline.overrides->nodes)
    Auditor(pipeline, node, choices, found).check_kernels(plan);
  return found;
}

std::vector<Refusal> refusals(const Pipeline& pipeline, Mode mode, const DeviceProfile& device) {
  if (!pipeline.overrides) return {};
  PlanOptions options;
  options.grouping.mode = mode;
  const Pipeline planned = pipeline_for(pipeline, mode);
  return refusals(planned, make_plan(planned, device, options), mode);
}

}  // namespace fuselab
