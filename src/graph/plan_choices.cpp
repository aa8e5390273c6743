#include "graph/plan_choices.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "graph/spelling.hpp"

namespace fuselab {
namespace {

ParamSpec choice(std::string name, std::vector<std::string> options, std::string help) {
  ParamSpec spec;
  spec.name = std::move(name);
  spec.help = std::move(help);
  spec.kind = ParamKind::choice;
  spec.default_value = options.front();
  spec.choices = std::move(options);
  return spec;
}

const ParamSpec* find_among(std::span<const ParamSpec> specs, std::string_view name) {
  const auto found = std::ranges::find(specs, name, &ParamSpec::name);
  return found == specs.end() ? nullptr : &*found;
}

std::string unknown_choice_message(const std::string& name, std::span<const ParamSpec> allowed) {
  if (find_among(node_plan_choices(), name) != nullptr)
    return in_quotes(name) + " is a plan choice of a node, not of the whole graph";
  if (find_among(graph_plan_choices(), name) != nullptr)
    return in_quotes(name) + " is a plan choice of the whole graph, not of a node";
  std::vector<std::string> names;
  for (const ParamSpec& spec : allowed) names.push_back(spec.name);
  return "there is no plan choice " + in_quotes(name) + "; did you mean " +
         in_quotes(nearest_name(name, names)) + "? There are " + joined(names);
}

}  // namespace

// The options of cut, memory, taps and intermediates are in the order of compiler/overrides.hpp's enums.
std::span<const ParamSpec> node_plan_choices() {
  static const std::vector specs{
      choice("cut", {"auto", "force", "forbid"},
             "Whether the fused plan ends a kernel after this node, and so stores its result."),
      choice("block", {"auto", "8x8", "16x16", "32x4", "32x8", "32x16", "32x32", "64x4", "256x1", "4x64"},
             "The threads of a block, across and down, in the kernels that compute this node."),
      choice("pixels", {"auto", "1", "2", "4", "8", "16", "32"},
             "The pixels that each thread computes. More share their loads, and need more registers."),
      choice("registers", {"auto", "24", "32", "48", "64", "96", "128"},
             "The most registers that a thread may use. What does not fit spills to local memory."),
      choice("memory", {"auto", "global", "shared", "texture_array", "texture_linear", "hybrid"},
             "How this node reads neighbours: by plain loads, from a shared tile, through a texture over a "
             "CUDA array or over linear memory, or with the block's own pixels in shared memory and the "
             "apron through a texture."),
      choice("taps", {"auto", "constant", "global"}, "The memory that holds the weights of a stencil.")};
  return specs;
}

std::span<const ParamSpec> graph_plan_choices() {
  static const std::vector specs{
      choice("intermediates", {"float32", "float16", "8bit"},
             "How the staged plan stores what passes between nodes. The fused plan keeps float32, so their "
             "difference shows what rounding costs."),
      choice("tuning", {"on", "off"}, "Off pins the plan: nothing that was timed can change it.")};
  return specs;
}

const ParamSpec* find_plan_choice(std::string_view name) {
  const ParamSpec* of_node = find_among(node_plan_choices(), name);
  return of_node != nullptr ? of_node : find_among(graph_plan_choices(), name);
}

std::vector<ParamSpec> plan_choices_for(const Node& node) {
  const FilterSpec* filter = find_filter(node.filter);
  if (filter == nullptr || node.filter == input_filter || node.filter == output_filter) return {};
  const bool reads_neighbours = filter->find_param(border_param) != nullptr;
  std::vector<ParamSpec> specs;
  for (const ParamSpec& spec : node_plan_choices()) {
    const bool needs_neighbours = spec.name == "memory" || spec.name == "taps";
    // One that is set already must stay in sight, to be unset.
    if (reads_neighbours || !needs_neighbours || node.plan.contains(spec.name)) specs.push_back(spec);
  }
  return specs;
}

std::string plan_choice(const PlanChoices& choices, std::string_view name) {
  if (const auto found = choices.find(name); found != choices.end()) return format_value(found->second);
  const ParamSpec* spec = find_plan_choice(name);
  if (spec == nullptr) throw Error("there is no plan choice " + in_quotes(name));
  return spec->choices.front();
}

void set_plan_choice(PlanChoices& choices, std::string_view name, const ParamValue& option) {
  const ParamSpec* spec = find_plan_choice(plain_name(name));
  if (spec == nullptr) {
    choices[std::string(name)] = option;
    return;
  }
  const std::string typed = format_value(option);
  const ParamValue value = plain_value(*spec, plain_name(typed) == "8_bit" ? "8bit" : typed);
  if (value == spec->default_value) {
    choices.erase(spec->name);
  } else {
    choices[spec->name] = value;
  }
}

std::vector<std::string> plan_problems(const PlanChoices& choices, std::span<const ParamSpec> allowed) {
  std::vector<std::string> problems;
  for (const auto& [name, value] : choices) {
    const ParamSpec* spec = find_among(allowed, name);
    std::string cause =
        spec != nullptr ? bad_value_message(*spec, value) : unknown_choice_message(name, allowed);
    if (!cause.empty()) problems.push_back(spec != nullptr ? "plan." + cause : std::move(cause));
  }
  return problems;
}

}  // namespace fuselab
