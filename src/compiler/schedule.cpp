#include "compiler/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/code_length.hpp"
#include "compiler/kernel_arguments.hpp"

namespace fuselab {
namespace {

constexpr int warp = 32;
constexpr int wide = wide_patch;
constexpr int tallest_patch = 20;

int round_down(int n, int multiple) { return n - ((n % multiple) + multiple) % multiple; }

// The inputs of a resampler's region, in the frame that it opens. That starts at its first input, rounded
// down to a multiple of four when it runs across.
Rect resampled_inputs(const ResampleTable& table, Rect region) {
  const auto span = [&](int outputs) {
    return static_cast<int>(std::min(std::floor(table.step * (outputs - 1) + table.reach + 1e-6), 1e6));
  };
  if (table.axis == Axis::across) return {0, region.y0, span(region.width()) + wide - 1, region.y1};
  return {region.x0, 0, region.x1, span(region.height())};
}

}  // namespace

Scheduler::Scheduler(const Pipeline& pipeline, const Group& group, const Dataflow& flow,
                     const DeviceProfile& device)
    : pipeline_(pipeline),
      flow_(flow),
      device_(device),
      results_(pipeline[group.writes.front()].size),
      bytes_(static_cast<double>(bytes_read(pipeline, group) + bytes_written(pipeline, group) +
                                 2 * bytes_copied_to_arrays(pipeline, group))),
      work_(flow.phases.size()),
      needed_(flow.phases.size()) {
  std::vector<Size> aprons(flow.phases.size());
  for (int index = static_cast<int>(flow.phases.size()) - 1; index >= 0; --index) {
    work_[index] = {count_patch_work(pipeline, flow, index, 1),
                    count_patch_work(pipeline, flow, index, wide)};
    if (flow.phases[index].frame) continue;
    const auto widen = [&](Size& apron, int dx, int dy) {
      apron = {std::max(apron.width, aprons[index].width + 2 * dx),
               std::max(apron.height, aprons[index].height + 2 * dy)};
    };
    widen(apron_, 0, 0);
    for (const int tile : flow.phases[index].recipe.from_tiles) widen(aprons[flow.tiles[tile].writer], 0, 0);
    for (const Reader& reader : flow.phases[index].readers) {
      const Stage& stage = pipeline[reader.stage];
      const int reach = reader.has_apron() ? 1 : 0;
      if (reader.tile)
        widen(aprons[flow.tiles[*reader.tile].writer], reach * stage.radius_x, reach * stage.radius_y);
    }
  }
}

// Tall patches share most loads, but every thread should have one. So it tries, for each width, the tallest
// that the registers allow and that still fills the threads evenly. If the tiling leaves it none, the patch
// is empty.
PhaseSchedule Scheduler::choose_patch(int phase, Rect needed, const Tiling& tiling, Demand& demand) const {
  PhaseSchedule best;
  Work best_work;
  int best_patches = 0;
  double least_cycles = std::numeric_limits<double>::infinity();
  const int pixels = tiling.chosen.pixels;
  const Size given = phase + 1 == std::ssize(flow_.phases) ? tiling.patch : Size{};
  for (const int width : {1, wide}) {
    if (pixels % width != 0 || (given.width != 0 && given.width != width)) continue;
    const PatchWork& work = work_[phase][width == wide ? 1 : 0];
    const double rows_that_fit =
        std::min((tiling.register_budget - work.fixed.registers) / work.per_row.registers,
                 (longest_code - work.fixed.code) / work.per_row.code);
    const double rows_allowed = work.lone_pixels ? 0 : rows_that_fit;
    if (width == wide && rows_allowed < 1 && pixels == 0) break;
    const int tallest =
        std::max(round_down(std::min(static_cast<int>(rows_allowed), tallest_patch), work.height_multiple),
                 work.height_multiple);

    const int left = work.needs_alignment ? round_down(needed.x0, width) : needed.x0;
    const int columns = divide_up(needed.x1 - left, width);
    if (pixels == 0 && given.height > tallest) continue;
    if (pixels > 1 && work.of_height(pixels / width).code > longest_chosen_code) continue;
    const int fixed = pixels != 0 ? pixels / width : given.height;
    const int rounds =
        divide_up(columns * divide_up(needed.height(), fixed != 0 ? fixed : tallest), tiling.threads);
    const int height = fixed != 0 ? fixed
                                  : round_up(divide_up(needed.height(), rounds * tiling.threads / columns),
                                             work.height_multiple);
    const int rows = divide_up(needed.height(), height);

    // Threads with no patch cost no issue slots, but they hold registers that a busy warp could use.
    const Work one = work.of_height(height);
    const double warps = divide_up(columns * rows, warp);
    const double idle_warps = 1.0 * rounds * tiling.threads / warp - warps;
    const double cycles = busy_cycles(one) * (warps + idle_warps / 2) + one.waits * rounds * tiling.threads;
    if (cycles < least_cycles) {
      least_cycles = cycles;
      best = {{left, needed.y0, left + columns * width, needed.y0 + rows * height}, {width, height}};
      best_work = one;
      best_patches = columns * rows;
    }
  }
  demand.warps += best_work * divide_up(best_patches, warp);
  demand.path += best_work * divide_up(best_patches, tiling.threads);
  demand.registers = std::max(demand.registers, best_work.registers);
  return best;
}

// Patches that stick out beyond what is needed still read, so their inputs get room but are not computed.
void Scheduler::request_inputs(int phase, Rect needed, Schedule& schedule) {
  const Rect region = schedule.phases[phase].region;
  const auto request = [&](int tile, Rect values, Rect room) {
    Rect& computed = needed_[flow_.tiles[tile].writer];
    computed = hull(computed, values);
    schedule.tiles[tile].cells = hull(schedule.tiles[tile].cells, room);
  };
  for (const int tile : flow_.phases[phase].recipe.from_tiles) request(tile, needed, region);
  for (const Reader& reader : flow_.phases[phase].readers) {
    if (!reader.tile) continue;
    const Stage& stage = pipeline_[reader.stage];
    if (stage.resampling) {
      const Rect inputs = resampled_inputs(*stage.resampling, region);
      request(*reader.tile, inputs, inputs);
    } else if (!reader.has_apron()) {
      request(*reader.tile, region, region);
    } else {
      request(*reader.tile, input_region(stage, needed), input_region(stage, region));
    }
  }
}

// A tile takes the lowest gap among those still in use, so a long chain needs room for only two or three.
int Scheduler::place_tiles(Schedule& schedule) const {
  const auto floats_in = [&](size_t tile) {
    const Rect cells = schedule.tiles[tile].cells;
    return int64_t{cells.width()} * cells.height() * pipeline_[flow_.tiles[tile].value].channels;
  };
  const int64_t too_many = device_.shared_bytes_per_block / sizeof(float) + 1;
  int64_t total = 0;
  for (size_t tile = 0; tile < schedule.tiles.size(); ++tile) {
    const PhaseSchedule& writer = schedule.phases[flow_.tiles[tile].writer];
    Rect& cells = schedule.tiles[tile].cells;
    cells = hull(cells, writer.region);
    cells.x0 = writer.region.x0 - round_up(writer.region.x0 - cells.x0, writer.patch.width);
    cells.x1 = cells.x0 + round_up(cells.width(), wide);

    int64_t offset = 0;
    for (size_t other = 0; other < tile;) {
      const bool coexist = flow_.tiles[other].writer <= flow_.tiles[tile].last_reader &&
                           flow_.tiles[tile].writer <= flow_.tiles[other].last_reader;
      const int64_t other_end = schedule.tiles[other].offset + floats_in(other);
      if (coexist && offset < other_end && schedule.tiles[other].offset < offset + floats_in(tile)) {
        offset = other_end;
        other = 0;
      } else {
        ++other;
      }
    }
    total = std::min(std::max(total, offset + floats_in(tile)), too_many);
    if (total == too_many) break;
    schedule.tiles[tile].offset = static_cast<int>(offset);
  }
  return static_cast<int>(total * sizeof(float));
}

void Scheduler::lay_out(const Tiling& tiling, Schedule& schedule) {
  schedule.tiling = tiling;
  schedule.phases.resize(flow_.phases.size());
  schedule.tiles.assign(flow_.tiles.size(), {});
  schedule.us = std::numeric_limits<double>::infinity();
  Demand& demand = schedule.demand;
  demand = {};

  std::ranges::fill(needed_, Rect{});
  needed_.back() = whole(tiling.tile);
  for (int phase = static_cast<int>(flow_.phases.size()) - 1; phase >= 0; --phase) {
    const Rect needed = needed_[phase];
    if (Size{needed.width(), needed.height()}.area() > device_.shared_bytes_per_block) return;
    schedule.phases[phase] = choose_patch(phase, needed, tiling, demand);
    if (schedule.phases[phase].patch == Size{}) return;
    // The last phase must write no pixel of the next block, so the tile grows to its whole patches.
    if (phase + 1 == std::ssize(flow_.phases)) needed_[phase] = schedule.phases[phase].region;
    request_inputs(phase, needed_[phase], schedule);
  }
  schedule.block = {needed_.back().width(), needed_.back().height()};

  demand.blocks = 1.0 * divide_up(results_.width, schedule.block.width) *
                  divide_up(results_.height, schedule.block.height);
  demand.threads = tiling.threads;
  demand.bytes = bytes_;
  demand.barriers = static_cast<int>(flow_.phases.size()) - 1;
  demand.shared_bytes = place_tiles(schedule);
  if (demand.shared_bytes <= device_.shared_bytes_per_block) schedule.us = predicted_us(demand, device_);
}

}  // namespace fuselab
