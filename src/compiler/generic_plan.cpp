#include "compiler/generic_plan.hpp"

#include <algorithm>
#include <set>

#include "compiler/emit.hpp"
#include "compiler/expand_filter.hpp"
#include "compiler/intermediates.hpp"
#include "compiler/lower.hpp"
#include "compiler/pipeline_builder.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"

namespace fuselab {
namespace {

Node make_node(std::string id, std::string_view filter, std::vector<std::optional<std::string>> inputs) {
  Node node;
  node.id = std::move(id);
  node.filter = filter;
  node.inputs = std::move(inputs);
  return node;
}

// Some stages appear only away from the defaults: for another method, a scale, or a wide radius. Every
// pairing of choices is tried, with the usual numbers and with the largest.
std::vector<Node> varied_nodes(const FilterSpec& filter) {
  std::vector<Node> nodes(2, make_node(filter.name, filter.name, {}));
  for (const ParamSpec& param : filter.params) {
    if (param.is_number()) nodes[1].params[param.name] = param.slider_max;
  }
  for (const ParamSpec& param : filter.params) {
    if (param.name == border_param) continue;
    const size_t before = nodes.size();
    for (const std::string& value : param.choices.empty() ? param.text.examples : param.choices) {
      for (size_t i = 0; i < before && ParamValue(value) != param.default_value; ++i) {
        nodes.push_back(nodes[i]);
        nodes.back().params[param.name] = value;
      }
    }
  }
  // A pass may have a kernel for each of a few radii.
  constexpr int few = 16;
  for (const ParamSpec& param : filter.params) {
    if (param.kind != ParamKind::integer || param.slider_max > few) continue;
    for (auto value = static_cast<int>(param.slider_min); value < param.slider_max; ++value) {
      nodes.emplace_back(make_node(filter.name, filter.name, {})).params[param.name] = 1.0 * value;
    }
  }
  return nodes;
}

using Wires = std::vector<std::optional<std::string>>;

// Every kind of image in the first socket. Each other socket has colour, grey or no wire.
std::vector<Wires> wirings(const FilterSpec& filter) {
  if (filter.inputs == 0) return {Wires{}};
  std::vector<Wires> all{{"input"}, {"colour"}, {"grey"}, {"colour_alpha"}, {"grey_alpha"}};
  for (size_t i = 0; i < all.size(); ++i) {
    const Wires wires = all[i];
    if (std::ssize(wires) == filter.inputs) continue;
    for (const char* kind : {"colour", "grey"}) all.emplace_back(wires).emplace_back(kind);
  }
  std::erase_if(all, [&](const Wires& wires) { return std::ssize(wires) < filter.needed_inputs(); });
  return all;
}

// The nodes that wirings() names.
Graph sources() {
  Graph graph;
  graph.nodes = {make_node("input", input_filter, {}), make_node("colour", "invert", {"input"}),
                 make_node("grey", "luma", {"input"})};
  for (const std::string kind : {"colour", "grey"}) {
    graph.nodes.emplace_back(make_node(kind + "_alpha", "expression", {kind})).params["code"] = "a = r";
  }
  return graph;
}

}  // namespace

Pipeline with_unpacked_inputs(const Pipeline& pipeline) {
  Pipeline unpacked = pipeline;
  unpacked.stages.clear();
  unpacked.overrides = nullptr;  // No choice changes a pixel, once pipeline_for() has added any rounding.
  const auto add_copy = [&](StageId id, size_t number) {
    Stage copy = copy_stage(unpacked[id].channels);
    copy.inputs = {id};
    copy.nodes = unpacked[id].nodes;
    copy.size = unpacked[id].size;
    copy.content = hash_of(unpacked[id].content, number);
    unpacked.stages.push_back(std::move(copy));
    return unpacked.size() - 1;
  };

  std::vector<StageId> new_id;
  for (Stage stage : pipeline.stages) {
    for (size_t i = 0; i < stage.inputs.size(); ++i) {
      StageId& input = stage.inputs[i];
      // A pass has no generic form, so it goes on reading the load, which is just before its copy.
      input = new_id[input] - (stage.pass && pipeline[input].kind == StageKind::load ? 1 : 0);
      // Reading one image twice would need a kernel of its own.
      if (!stage.pass && std::ranges::count(std::span(stage.inputs).first(i), input) > 0)
        input = add_copy(input, i);
    }
    // Here it is stored as floats, so it must not be taken for the narrow result that a drag has kept.
    if (is_rounding(stage)) stage.content = hash_of(stage.content, Storage::float32);
    unpacked.stages.push_back(stage);
    if (stage.kind == StageKind::load) add_copy(unpacked.size() - 1, 0);
    new_id.push_back(unpacked.size() - 1);
  }
  for (Measurement& measurement : unpacked.measurements) measurement.stage = new_id[measurement.stage];
  seal(unpacked);
  return unpacked;
}

Plan make_generic_plan(const Pipeline& pipeline) {
  constexpr int threads = 256;
  constexpr int rows = 4;
  Plan plan;
  for (StageId id = 0; id < pipeline.size(); ++id) {
    const Stage& stage = pipeline[id];
    if (stage.kind == StageKind::load) continue;
    Group group{{id}, {}, {id}, "A generic kernel stands in while the fused one compiles."};
    for (const StageId input : stage.inputs) {
      if (std::ranges::count(group.reads, input) == 0) group.reads.push_back(input);
    }
    if (stage.pass) {
      plan.push_back(pass_kernel(pipeline, std::move(group)));
      continue;
    }
    Kernel kernel{std::move(group), {}, {}, 0, true};
    kernel.flow = trace_dataflow(pipeline, kernel.group, Staging::direct);

    const Size patch{reads_neighbours(stage) || stage.kind == StageKind::gather ? 1 : 4, 1};
    Schedule& schedule = kernel.schedule;
    schedule.block = {threads / rows * patch.width, rows};
    schedule.tiling = {Staging::direct, schedule.block, threads};
    schedule.phases = {{whole(schedule.block), patch}};
    // Rough, but it only decides whether a launch is long enough to be split.
    const Operations& each = stage.operations;
    schedule.us = static_cast<double>(stage.size.area()) *
                  (each.arithmetic + each.comparisons + 20.0 * each.reads) / 1e7;
    plan.push_back(std::move(kernel));
  }
  return plan;
}

std::vector<Pipeline> generic_repertoire(const FilterSpec& filter, const ImageInfo& input) {
  if (filter.name == input_filter) return {};
  Graph graph = sources();
  graph.nodes.emplace_back();
  ImageInfo small = input;
  small.size = {128, 96};  // Large enough that a sort needs all of its kernels.

  std::vector<Pipeline> pipelines;
  std::set<std::string> known;
  for (Node node : varied_nodes(filter)) {
    for (const auto& wires : wirings(filter)) {
      node.inputs = wires;
      graph.nodes.back() = node;
      try {
        Pipeline pipeline = with_unpacked_inputs(lower_for_screen(graph, {&small, 1}, node.id));
        const size_t before = known.size();
        for (const Kernel& kernel : make_generic_plan(pipeline)) known.insert(emit(pipeline, kernel));
        if (known.size() > before) pipelines.push_back(std::move(pipeline));
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): these settings do not suit a small image.
      }
    }
  }
  return pipelines;
}

}  // namespace fuselab
