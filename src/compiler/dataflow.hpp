// How values travel inside one kernel: in registers, through shared-memory tiles, or straight from memory.
// None of it depends on the size of the tiles.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/overrides.hpp"

namespace fuselab {

// What a stencil or a resampler does when its input is only point stages away from global memory, and the
// user has chosen no memory path for it.
enum class Staging {
  direct,         // It reads memory itself, and runs those stages on every pixel that it reads.
  direct_column,  // Stencils that reach across get a tile; the rest read memory.
  tiled,          // A phase of its own fills a tile first.
  untiled,        // As `direct`, even where the user asks for a tile: the last resort when that cannot fit.
};

// The steps to some values at one patch.
struct Recipe {
  std::vector<StageId> from_memory;
  std::vector<int> from_tiles;    // Indices into Dataflow::tiles.
  std::vector<StageId> computed;  // In order.
};

// A stencil or a resampler, and where its input comes from.
struct Reader {
  StageId stage = 0;
  std::optional<int> tile;
  Recipe fetch;  // With no tile, or for the apron of a hybrid.
  // A resampler's taps have a pattern, and along its axis the phase has no apron, so patches can start in
  // step.
  bool in_step = false;
  MemoryPath path = MemoryPath::automatic;

  // Whether it has a tile that holds its apron too.
  [[nodiscard]] bool has_apron() const { return tile && path != MemoryPath::hybrid; }
};

struct SharedTile {
  StageId value = 0;
  Border border = Border::clamp;    // It belongs to the readers, so those with another have another tile.
  int reach_x = 0, reach_y = 0;     // How far beyond the image they read.
  int writer = 0, last_reader = 0;  // Phases.
  Recipe wrap_fetch;                // For the cells beyond the image, under `wrap`.
};

// All threads compute one region, and then wait at a barrier.
struct Phase {
  std::vector<StageId> results;  // One value for its tiles or, in the last phase, all that the kernel writes.
  Recipe recipe;
  std::vector<Reader> readers;
  // Each resampler that reads a tile opens a frame of its own, in its input's coordinates. This is that
  // resampler; none for the frame of the kernel's results.
  std::optional<StageId> frame;
};

struct Dataflow {
  std::vector<Phase> phases;
  std::vector<SharedTile> tiles;
  std::string obstacle;  // Why the group cannot be a kernel this way; else empty.
};

Dataflow trace_dataflow(const Pipeline& pipeline, const Group& group, Staging staging);

inline bool reads_neighbours(const Stage& stage) {
  return stage.kind == StageKind::stencil || stage.kind == StageKind::resample;
}

// A gather with this much to do is computed once for each pixel, and by a thread of its own.
inline bool is_heavy_gather(const Stage& stage) {
  constexpr int most_light_operations = 200;
  return stage.kind == StageKind::gather &&
         stage.operations.arithmetic + 10 * stage.operations.reads > most_light_operations;
}

// Whether the stage reads other columns than its own.
inline bool reaches_across(const Stage& stage) {
  return stage.resampling ? stage.resampling->axis == Axis::across : stage.radius_x > 0;
}

}  // namespace fuselab
