#include "compiler/generic_plan.hpp"

#include "compiler/expand_filter.hpp"
#include "compiler/lower.hpp"
#include "compiler/pipeline_builder.hpp"

namespace fuselab {
namespace {

Node make_node(std::string id, std::string_view filter, std::vector<std::optional<std::string>> inputs) {
  Node node;
  node.id = std::move(id);
  node.filter = filter;
  node.inputs = std::move(inputs);
  return node;
}

}  // namespace

Pipeline with_unpacked_inputs(const Pipeline& pipeline) {
  Pipeline unpacked = pipeline;
  unpacked.stages.clear();
  std::vector<StageId> new_id;
  for (Stage stage : pipeline.stages) {
    for (StageId& input : stage.inputs) input = new_id[input];
    unpacked.stages.push_back(stage);
    if (stage.kind == StageKind::load) {
      Stage copy = copy_stage(stage.channels);
      copy.inputs = {unpacked.size() - 1};
      copy.nodes = stage.nodes;
      copy.size = stage.size;
      copy.content = ~stage.content;
      unpacked.stages.push_back(std::move(copy));
    }
    new_id.push_back(unpacked.size() - 1);
  }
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
    Kernel kernel{{{id}, stage.inputs, {id}, "A generic kernel stands in while the fused one compiles."},
                  {},
                  {},
                  0,
                  true};
    if (stage.inputs.size() == 2 && stage.inputs[0] == stage.inputs[1]) kernel.group.reads.pop_back();
    kernel.flow = trace_dataflow(pipeline, kernel.group, Staging::direct);

    const Size patch{reads_neighbours(stage) ? 1 : 4, 1};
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

std::vector<Pipeline> generic_repertoire(const ImageInfo& input) {
  // Two sources of each channel count, so that filters of several inputs meet every pairing.
  Graph graph;
  graph.nodes = {make_node("colour", input_filter, {}), make_node("colour2", "invert", {"colour"}),
                 make_node("grey", "luma", {"colour"}), make_node("grey2", "invert", {"grey"}), Node{}};
  ImageInfo small = input;
  small.size = {16, 16};

  std::vector<Pipeline> pipelines;
  const auto add = [&](const Node& node) {
    graph.nodes.back() = node;
    pipelines.push_back(with_unpacked_inputs(lower_for_screen(graph, {&small, 1}, node.id)));
  };
  for (const FilterSpec& filter : catalog()) {
    if (filter.inputs == 0) continue;
    for (const char* first : {"colour", "grey"}) {
      for (const char* others : {"colour2", "grey2"}) {
        Node node = make_node("filter", filter.name, {first});
        node.inputs.resize(filter.inputs, others);
        add(node);
        // Some stages appear only away from the defaults: resamplers for a scale, or for a wide radius.
        for (const ParamSpec& param : filter.params) {
          if (param.kind != ParamKind::choice) node.params[param.name] = param.slider_max;
        }
        if (filter.inputs > 1) continue;
        add(node);
        break;
      }
    }
  }
  return pipelines;
}

}  // namespace fuselab
