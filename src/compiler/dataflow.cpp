#include "compiler/dataflow.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace fuselab {
namespace {

class Tracer {
 public:
  Tracer(const Pipeline& pipeline, const Group& group, Staging staging)
      : pipeline_(pipeline), group_(group), staging_(staging), values_(group.stages.back() + 1) {}

  Dataflow run() && {
    find_direct_values();
    choose_tiled_values();
    for (StageId id = first_value(); id < std::ssize(values_); ++id) {
      if (values_[id].tiled) add_phase({id}, id);
    }
    add_phase(group_.writes, std::nullopt);
    assign_frames();
    for (const Axis axis : {Axis::across, Axis::down}) find_resamplers_in_step(axis);
    return std::move(flow_);
  }

 private:
  static constexpr int unused = -1;

  struct Value {
    bool in_memory = false;
    bool direct = false;  // It can be had at any position, from memory and point stages alone.
    bool tiled = false;
    int user = unused;  // The phase that computes it in registers, named by its result.
    int phase = 0;      // Of a tiled value.
    int visit = 0;
  };

  [[nodiscard]] StageId first_value() const {
    const StageId first_stage = group_.stages.front();
    return group_.reads.empty() ? first_stage : std::min(first_stage, std::ranges::min(group_.reads));
  }

  void find_direct_values() {
    for (const StageId id : group_.reads) values_[id].in_memory = values_[id].direct = true;
    for (const StageId id : group_.stages) {
      const Stage& stage = pipeline_[id];
      values_[id].direct = stage.has_math() && !reads_neighbours(stage) && !is_heavy_gather(stage) &&
                           std::ranges::all_of(stage.near(), [&](StageId in) { return values_[in].direct; });
    }
  }

  [[nodiscard]] bool wants_tile(StageId id) const {
    const Stage& reader = pipeline_[id];
    if (!values_[reader.inputs.front()].direct) return true;
    const MemoryPath path = path_of(pipeline_, id);
    if (path == MemoryPath::shared) return staging_ != Staging::untiled;
    if (path != MemoryPath::automatic) return path == MemoryPath::hybrid;
    if (staging_ == Staging::tiled) return true;
    return staging_ == Staging::direct_column && reader.radius_x > 0;
  }

  // A value gets a tile when neighbours of it are read, or when two phases need it and it is not cheap to
  // redo.
  void choose_tiled_values() {
    const auto use = [&](StageId id, int phase) {
      Value& value = values_[id];
      if (value.user != unused && value.user != phase && !value.direct) value.tiled = true;
      value.user = phase;
    };
    for (const StageId id : group_.writes) use(id, pipeline_.size());
    for (const StageId id : std::views::reverse(group_.stages)) {
      const Stage& stage = pipeline_[id];
      if (!reads_neighbours(stage)) {
        for (const StageId input : stage.near()) use(input, values_[id].tiled ? id : values_[id].user);
      } else if (wants_tile(id)) {
        values_[stage.inputs.front()].tiled = true;
      }
    }
  }

  // The tile of `value` for a reader with this border and reach. A reach of 0 is content with any.
  int tile_for(StageId value, Border border = Border::clamp, int reach_x = 0, int reach_y = 0) {
    const bool reaches = reach_x > 0 || reach_y > 0;
    auto tile = std::ranges::find_if(flow_.tiles, [&](const SharedTile& other) {
      return other.value == value &&
             (!reaches || other.reach_x + other.reach_y == 0 || other.border == border);
    });
    if (tile == flow_.tiles.end()) {
      tile = flow_.tiles.insert(tile, SharedTile{value, border, 0, 0, values_[value].phase, 0, {}});
    }
    if (reaches) tile->border = border;
    tile->reach_x = std::max(tile->reach_x, reach_x);
    tile->reach_y = std::max(tile->reach_y, reach_y);
    tile->last_reader = static_cast<int>(flow_.phases.size());
    if (reaches && border == Border::wrap) {
      if (!values_[value].direct)
        flow_.obstacle = "A wrap border reads the far side of the image, so its input is stored.";
      tile->wrap_fetch = recipe_for({value}, false, std::nullopt);
    }
    return static_cast<int>(tile - flow_.tiles.begin());
  }

  // `making` is the value whose tile is being filled, and so cannot be read from it.
  Recipe recipe_for(std::vector<StageId> open, bool use_tiles, std::optional<StageId> making) {
    Recipe recipe;
    const int visit = ++visits_;
    while (!open.empty()) {
      const StageId id = open.back();
      open.pop_back();
      Value& value = values_[id];
      if (std::exchange(value.visit, visit) == visit) continue;
      if (use_tiles && value.tiled && id != making) {
        recipe.from_tiles.push_back(tile_for(id));
      } else if (value.in_memory) {
        recipe.from_memory.push_back(id);
      } else {
        recipe.computed.push_back(id);
        const std::span<const StageId> inputs = pipeline_[id].near();
        if (!reads_neighbours(pipeline_[id])) open.insert(open.end(), inputs.begin(), inputs.end());
      }
    }
    std::ranges::sort(recipe.computed);
    return recipe;
  }

  Reader reader_for(StageId id) {
    const Stage& stage = pipeline_[id];
    const StageId input = stage.inputs.front();
    Reader reader{id, std::nullopt, {}, false, path_of(pipeline_, id)};
    if (!values_[input].direct && (reader.path == MemoryPath::global || uses_texture(reader.path))) {
      flow_.obstacle = std::string("The next step is set to read ") +
                       (uses_texture(reader.path) ? "a texture" : "global memory") +
                       ", so this result is stored.";
    }
    if (wants_tile(id)) {
      reader.tile = reader.path == MemoryPath::hybrid
                        ? tile_for(input)
                        : tile_for(input, stage.border, stage.radius_x, stage.radius_y);
    }
    if (!reader.has_apron()) reader.fetch = recipe_for({input}, false, std::nullopt);
    return reader;
  }

  void add_phase(const std::vector<StageId>& results, std::optional<StageId> making) {
    Phase phase{results, recipe_for(results, true, making), {}, {}};
    for (const StageId id : phase.recipe.computed) {
      if (reads_neighbours(pipeline_[id])) phase.readers.push_back(reader_for(id));
    }
    if (making) values_[*making].phase = static_cast<int>(flow_.phases.size());
    flow_.phases.push_back(std::move(phase));
  }

  void assign_frames() {
    std::vector<bool> assigned(flow_.phases.size());
    const auto require = [&](int tile, std::optional<StageId> frame) {
      const int writer = flow_.tiles[tile].writer;
      if (assigned[writer] && flow_.phases[writer].frame != frame) {
        flow_.obstacle = "A resampler reads other pixels of this result than its other readers do.";
      }
      assigned[writer] = true;
      flow_.phases[writer].frame = frame;
    };
    for (const Phase& phase : std::views::reverse(flow_.phases)) {
      for (const int tile : phase.recipe.from_tiles) require(tile, phase.frame);
      for (const Reader& reader : phase.readers) {
        if (reader.tile)
          require(*reader.tile, pipeline_[reader.stage].resampling ? reader.stage : phase.frame);
      }
    }
  }

  void find_resamplers_in_step(Axis axis) {
    std::vector<bool> shifted(flow_.phases.size());  // Its region does not start at the block's corner.
    for (size_t index = flow_.phases.size(); index-- > 0;) {
      const auto pass_on = [&](int tile, bool shifts) {
        if (shifts || shifted[index]) shifted[flow_.tiles[tile].writer] = true;
      };
      for (const int tile : flow_.phases[index].recipe.from_tiles) pass_on(tile, false);
      for (Reader& reader : flow_.phases[index].readers) {
        const Stage& stage = pipeline_[reader.stage];
        const bool resamples = stage.resampling && stage.resampling->axis == axis;
        if (resamples) reader.in_step = !shifted[index] && !stage.resampling->pattern.empty();
        if (reader.tile)
          pass_on(*reader.tile, resamples || (axis == Axis::across ? stage.radius_x : stage.radius_y) > 0);
      }
    }
  }

  const Pipeline& pipeline_;
  const Group& group_;
  Staging staging_;
  std::vector<Value> values_;
  int visits_ = 0;
  Dataflow flow_;
};

}  // namespace

Dataflow trace_dataflow(const Pipeline& pipeline, const Group& group, Staging staging) {
  return Tracer(pipeline, group, staging).run();
}

}  // namespace fuselab
