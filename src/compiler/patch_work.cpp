#include "compiler/patch_work.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/filter.hpp"

namespace fuselab {
namespace {

constexpr double bytes_per_transaction = 128;
constexpr double warp = 32;

// Work that repeats for each row of the patch, and for `extra_rows` more.
void add_rows(PatchWork& total, const Work& row, double extra_rows = 0) {
  total.per_row += row;
  total.fixed += row * extra_rows;
}

Work straight_code(double plain, double half_rate = 0, double special = 0, double transactions = 0) {
  const double all = plain + half_rate + special;
  return {.instructions = all,
          .half_rate = half_rate,
          .special = special,
          .transactions = transactions,
          .code = all};
}

Work in_loop(Work work, double trips) {
  work.code /= trips;
  return work;
}

Work math_of(const Operations& operations) {
  return straight_code(operations.arithmetic, operations.comparisons, operations.special);
}

class Counter {
 public:
  Counter(const Pipeline& pipeline, int width) : pipeline_(pipeline), width_(width) {}

  PatchWork count(const Dataflow& flow, int index) && {
    const Phase& phase = flow.phases[index];
    total_.fixed = straight_code(12, 4);  // Finding the patch.
    add_rows(total_, fetch_row(phase.recipe, width_, true));
    if (!phase.recipe.from_memory.empty()) {
      total_.needs_alignment = true;
      total_.fixed.waits += 1;
    }
    for (const int tile : phase.recipe.from_tiles) add_rows(total_, tile_row(flow.tiles[tile].value, width_));

    for (const StageId id : phase.recipe.computed) {
      if (pipeline_[id].kind == StageKind::gather) add_gather(pipeline_[id]);
    }

    double live_per_lane = 0;
    int samples = 0;
    for (const Reader& reader : phase.readers) {
      const Stage& stage = pipeline_[reader.stage];
      if (!reader.tile && !reaches_across(stage)) total_.needs_alignment = true;
      if (reader.path == MemoryPath::hybrid) {
        add_hybrid(reader, stage);
        continue;
      }
      if (!stage.resampling && stage.operations.reads == 1) {
        add_sample(reader, stage, samples++ == 0);
        continue;
      }
      stage.resampling ? add_resampler(reader, stage) : add_stencil(reader, stage);
      // The sums, and the pixels on their way into them.
      const double live_pixels = stage.resampling ? 1.5 : (stage.radius_x > 0 && stage.radius_y > 0 ? 4 : 2);
      live_per_lane += pipeline_[stage.inputs.front()].channels * live_pixels;
    }
    constexpr int most_live_samples = 9;  // Each is used soon after it is read.
    live_per_lane += std::min(samples, most_live_samples);

    for (const SharedTile& tile : flow.tiles) {
      if (tile.writer == index) add_rows(total_, tile_row(tile.value, width_));
    }
    double results_per_lane = 0;
    for (const StageId id : phase.results) {
      if (index + 1 == std::ssize(flow.phases)) add_rows(total_, memory_row(id, width_, true));
      results_per_lane += pipeline_[id].channels;
    }
    for (const StageId id : phase.recipe.from_memory) live_per_lane += pixel_bytes(id) / 4;
    total_.fixed.registers += 20;
    total_.per_row.registers = width_ * std::max(live_per_lane, results_per_lane);
    return total_;
  }

 private:
  [[nodiscard]] double pixel_bytes(StageId id) const {
    return static_cast<double>(stored_bytes(pipeline_, id)) / static_cast<double>(pipeline_[id].size.area());
  }

  // Reading or writing `columns` pixels of a row of an image in global memory.
  [[nodiscard]] Work memory_row(StageId id, double columns, bool own_columns) const {
    const Stage& stage = pipeline_[id];
    const bool packed = stage.kind == StageKind::load || stage.kind == StageKind::store;
    const double planes = packed ? 1 : stage.channels;
    const double bytes = pixel_bytes(id) / planes;
    const double accesses = planes * (own_columns ? std::ceil(columns * bytes / 16) : columns);
    // Threads whose patches are four wide spread even their narrow accesses over four times the bytes.
    const double transactions = accesses * std::max(1.0, width_ * bytes * warp / bytes_per_transaction);
    const bool integers = packed && bytes < 4.0 * image_of(pipeline_, id).samples();
    const double conversions = integers ? columns * stage.channels : 0;
    return straight_code(2 * accesses + conversions, 1 + conversions, 0, transactions);
  }

  // A multiprocessor's texture unit gives four texels a cycle, and half as many when they lie apart.
  [[nodiscard]] Work texture_row(StageId id, double columns) const {
    constexpr double transactions_a_fetch = 6;
    Work work = memory_row(id, columns, false);
    const int planes = pipeline_[id].kind == StageKind::load ? 1 : pipeline_[id].channels;
    work.transactions = planes * columns * transactions_a_fetch * (width_ == 1 ? 1 : 2);
    return work;
  }

  // Loading `columns` pixels of a row, and running the recipe's point stages on them.
  [[nodiscard]] Work fetch_row(const Recipe& recipe, double columns, bool own_columns,
                               MemoryPath path = MemoryPath::automatic) const {
    Work work;
    for (const StageId id : recipe.from_memory) {
      work += uses_texture(path) ? texture_row(id, columns) : memory_row(id, columns, own_columns);
      work.loaded += columns * pixel_bytes(id);
    }
    for (const StageId id : recipe.computed) {
      const Stage& stage = pipeline_[id];
      if (stage.has_math() && !reads_neighbours(stage)) work += math_of(stage.operations) * columns;
      for (const StageId input : stage.far()) {
        work += memory_row(input, columns * stage.operations.reads / stage.far_inputs, false);
        work.loaded += columns * pixel_bytes(input) / stage.far_inputs;
      }
    }
    return work;
  }

  [[nodiscard]] Work tile_row(StageId id, double columns) const {
    const double accesses = pipeline_[id].channels * std::ceil(columns / width_);
    return straight_code(accesses, 0, 0, accesses * width_);
  }

  // Its arithmetic and its reads are counted with the recipe.
  void add_gather(const Stage& stage) {
    total_.needs_alignment = true;
    if (stage.far_inputs > 0) total_.fixed.waits += 1;
    if (!is_heavy_gather(stage)) return;
    total_.lone_pixels = true;
    total_.fixed.registers += 30;
  }

  // A stencil that reads one pixel of its window, as an expression's neighbour does. All are read at once.
  void add_sample(const Reader& reader, const Stage& stage, bool is_first) {
    const StageId input = stage.inputs.front();
    Work row = reader.tile ? tile_row(input, width_) : fetch_row(reader.fetch, width_, stage.radius_x == 0);
    if (!reader.tile) row += straight_code(0, stage.border == Border::clamp ? 1 : 5);
    add_rows(total_, row * (1.0 * stage.channels / pipeline_[input].channels));
    if (!reader.tile && is_first) total_.fixed.waits += 1;
  }

  // Each read branches between the tile and the texture, so neighbouring pixels can share none.
  void add_hybrid(const Reader& reader, const Stage& stage) {
    constexpr double share_of_apron = 0.25;
    Work read = tile_row(stage.inputs.front(), 1);
    read += straight_code(2, 4);
    read += fetch_row(reader.fetch, 1, false, reader.path) * share_of_apron;
    add_rows(total_, read * (stage.operations.reads * width_));
    add_rows(total_, math_of(stage.operations) * width_);
    total_.fixed.waits += 1;
    total_.lone_pixels = true;
  }

  void add_stencil(const Reader& reader, const Stage& stage) {
    const int radius = std::max(stage.radius_x, stage.radius_y);
    const bool square = stage.radius_x > 0 && stage.radius_y > 0;
    const double window = (2.0 * stage.radius_x + 1) * (2 * stage.radius_y + 1);
    // Loads are shared only within unrolled code.
    double trips = 1;
    double columns = width_ + 2.0 * stage.radius_x;
    double extra_rows = 2.0 * stage.radius_y;
    if (square && radius > kernels::widest_unrolled_window) {
      trips = 2 * radius + 1;
      columns = width_;
    } else if (!square && radius > kernels::longest_unrolled_radius) {
      trips = window / kernels::unrolled_run;
      (stage.radius_x > 0 ? columns : extra_rows) += kernels::unrolled_run - window;
    }

    Work row = reader.tile ? tile_row(stage.inputs.front(), columns)
                           : fetch_row(reader.fetch, columns, stage.radius_x == 0, reader.path);
    if (reader.tile && square && trips > 1)
      row = row * width_;  // A column of unknown alignment needs sorting out.
    if (!reader.tile) {
      row += straight_code(0, stage.border == Border::clamp ? 1 : 5);
      if (stage.border == Border::zero) row += straight_code(0, columns * stage.channels);
      total_.fixed.waits += trips;
    }
    add_rows(total_, in_loop(row * trips, trips), extra_rows);
    const Work later_row = in_loop(math_of(stage.next_row_operations) * width_, trips);
    add_rows(total_, later_row, -1);
    total_.fixed += in_loop(math_of(stage.operations) * width_, trips);
    // However tall a column of the window is, only a few of its rows are under way at once.
    const int rows_in_flight = std::min(2 * radius, 6);
    if (square)
      total_.fixed.registers += pipeline_[stage.inputs.front()].channels * (width_ + rows_in_flight);
  }

  void add_resampler(const Reader& reader, const Stage& stage) {
    const ResampleTable& table = *stage.resampling;
    const bool across = table.axis == Axis::across;
    const int period = static_cast<int>(table.pattern.size());
    const bool shares = reader.in_step && (!across || width_ % period == 0);
    const double trips = shares ? 1 : std::ceil(table.taps / 6.0);
    Work tap =
        reader.tile ? tile_row(stage.inputs.front(), width_) : fetch_row(reader.fetch, width_, !across);
    if (across && reader.tile) tap = tap * width_;
    if (across) tap.transactions *= std::clamp(table.step, 1.0 / width_, 8.0);
    if (across) tap.loaded *= std::clamp(table.step / 2, 1.0, 4.0);  // Far-apart reads waste their sectors.
    const Work entry = shares ? straight_code(0, 1) : straight_code(2, 1, 0, across ? 2.0 * width_ : 1);

    // Under a pattern, each further output along the axis reads only the pixels that it adds.
    const double further = shares ? std::min<double>(table.step, table.taps) : table.taps;
    const double first = shares ? std::ceil(table.reach) : table.taps;
    if (across) {
      const double columns = first + further * (width_ - 1);
      add_rows(total_, in_loop(tap * (columns / width_), trips));
      total_.fixed += in_loop(entry * columns, trips);
    } else {
      tap += entry;
      add_rows(total_, in_loop(tap * further, trips), first / further - 1);
      if (shares) total_.height_multiple = std::lcm(total_.height_multiple, period);
    }
    add_rows(total_, in_loop(math_of(stage.operations) * width_, trips));
    total_.fixed.waits += trips * ((reader.tile ? 0 : 1) + (shares ? 0 : 0.7));
  }

  const Pipeline& pipeline_;
  int width_;
  PatchWork total_;
};

}  // namespace

Work& Work::operator+=(const Work& other) {
  instructions += other.instructions;
  half_rate += other.half_rate;
  special += other.special;
  transactions += other.transactions;
  loaded += other.loaded;
  waits += other.waits;
  code += other.code;
  registers += other.registers;
  return *this;
}

Work Work::operator*(double factor) const {
  return {instructions * factor, half_rate * factor, special * factor, transactions * factor,
          loaded * factor,       waits * factor,     code * factor,    registers * factor};
}

Work PatchWork::of_height(int rows) const {
  Work work = per_row * rows;
  work += fixed;
  return work;
}

PatchWork count_patch_work(const Pipeline& pipeline, const Dataflow& flow, int phase, int width) {
  return Counter(pipeline, width).count(flow, phase);
}

}  // namespace fuselab
