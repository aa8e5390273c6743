#include "compiler/intermediates.hpp"

#include <algorithm>

#include "compiler/math_stage.hpp"
#include "compiler/pipeline_builder.hpp"
#include "core/hash.hpp"
#include "stages/rounded.hpp"

namespace fuselab {
namespace {

// A pass and its libraries work on float planes, so what it reads and makes is left alone.
bool is_rounded_for(const Pipeline& pipeline, StageId value, StageId user) {
  return passes_between_nodes(pipeline, value, user) && !pipeline[value].pass && !pipeline[user].pass;
}

Stage rounding_stage(const Pipeline& pipeline, StageId value, Storage storage) {
  using To = kernels::Rounded::To;
  const Stage& source = pipeline[value];
  Stage stage =
      math_stage<1>(kernels::Rounded{storage == Storage::byte ? To::byte : To::float16}, source.channels);
  stage.inputs = {value};
  stage.nodes = {source.nodes.front()};
  stage.size = source.size;
  stage.shape = hash_of(std::string_view(stage.type.name), storage, stage.channels);
  stage.content = hash_of(stage.shape, source.content);
  return stage;
}

bool needs_rounding(const Pipeline& pipeline, Mode mode) {
  return mode == Mode::staged && rounds_intermediates(pipeline) &&
         std::ranges::none_of(pipeline.stages, is_rounding);
}

Pipeline with_rounding(const Pipeline& pipeline, Narrowing narrowing) {
  Overrides overrides = *pipeline.overrides;
  const Storage storage = overrides.intermediates;
  std::vector<bool> leaves(pipeline.size());
  for (StageId id = 0; id < pipeline.size(); ++id) {
    for (const StageId input : pipeline[id].inputs) {
      if (is_rounded_for(pipeline, input, id)) leaves[input] = true;
    }
  }

  Pipeline rounded = pipeline;
  rounded.stages.clear();
  std::vector<StageId> exact_id(pipeline.size());
  std::vector<StageId> rounded_id(pipeline.size());
  for (StageId id = 0, first_of_node = 0; id < pipeline.size(); ++id) {
    exact_id[id] = rounded.size();
    Stage& stage = rounded.stages.emplace_back(pipeline[id]);
    for (StageId& input : stage.inputs)
      input = is_rounded_for(pipeline, input, id) ? rounded_id[input] : exact_id[input];
    stage.content = hash_of(stage.content, storage);

    // The rounding comes after all of a node's own stages, which grouping expects to find in a row.
    if (id + 1 < pipeline.size() && pipeline[id + 1].nodes.front() == pipeline[id].nodes.front()) continue;
    for (; first_of_node <= id; ++first_of_node) {
      if (!leaves[first_of_node]) continue;
      rounded_id[first_of_node] = rounded.size();
      rounded.stages.push_back(rounding_stage(rounded, exact_id[first_of_node], storage));
    }
  }
  for (Measurement& measurement : rounded.measurements) measurement.stage = exact_id[measurement.stage];
  for (auto& [node, choices] : overrides.nodes) {
    for (StageId& result : choices.results) result = exact_id[result];
  }
  overrides.rounded_storage = narrowing == Narrowing::of_memory ? storage : Storage::float32;
  rounded.overrides = std::make_shared<const Overrides>(std::move(overrides));
  seal(rounded);
  return rounded;
}

}  // namespace

std::shared_ptr<const Pipeline> pipeline_for(std::shared_ptr<const Pipeline> pipeline, Mode mode,
                                             Narrowing narrowing) {
  if (!needs_rounding(*pipeline, mode)) return pipeline;
  return std::make_shared<const Pipeline>(with_rounding(*pipeline, narrowing));
}

Pipeline pipeline_for(const Pipeline& pipeline, Mode mode) {
  return needs_rounding(pipeline, mode) ? with_rounding(pipeline, Narrowing::of_memory) : pipeline;
}

bool rounds_intermediates(const Pipeline& pipeline) {
  return pipeline.overrides && pipeline.overrides->intermediates != Storage::float32;
}

bool passes_between_nodes(const Pipeline& pipeline, StageId value, StageId user) {
  return pipeline[value].kind != StageKind::load &&
         std::ranges::count(pipeline[value].nodes, owner_of(pipeline, user)) == 0;
}

bool is_rounding(const Stage& stage) { return std::string_view(stage.type.name) == "Rounded"; }

Storage storage_of(const Pipeline& pipeline, StageId id) {
  return pipeline.overrides && is_rounding(pipeline[id]) ? pipeline.overrides->rounded_storage
                                                         : Storage::float32;
}

}  // namespace fuselab
