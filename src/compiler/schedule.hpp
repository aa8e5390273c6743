// Lays a kernel out on the GPU: the block's tile, each phase's region and patch, and shared memory.
#pragma once

#include <array>
#include <vector>

#include "compiler/cost_model.hpp"
#include "compiler/dataflow.hpp"

namespace fuselab {

// The free choices. Everything else in a schedule follows from them.
struct Tiling {
  Staging staging = Staging::direct_column;
  Size tile;  // The results to ask of one block. The width is a multiple of four.
  int threads = 256;
  int register_budget = 64;   // Bounds the patches, by the estimate of what they need.
  LaunchChoices chosen = {};  // Those of the user's that it honours.
  Size patch = {};            // If set, the last phase has this one, and the tile has one for each thread.

  bool operator==(const Tiling&) const = default;
};

struct PhaseSchedule {
  Rect region;  // Whole patches, relative to the corner of the phase's frame.
  Size patch;

  bool operator==(const PhaseSchedule&) const = default;
};

struct TileSchedule {
  Rect cells;
  int offset = 0;  // In floats, from the start of shared memory.
};

struct Schedule {
  Tiling tiling;
  Size block;  // The results of one block: the tile, grown to whole patches.
  std::vector<PhaseSchedule> phases;
  std::vector<TileSchedule> tiles;
  Demand demand;
  double us = 0;  // Infinite when the tiles do not fit in shared memory, or the patch in the registers.
};

// Makes schedules for one dataflow. It counts the work once, so trying another tiling is cheap.
class Scheduler {
 public:
  Scheduler(const Pipeline& pipeline, const Group& group, const Dataflow& flow, const DeviceProfile& device);

  // Fills `schedule`, whose memory is reused from call to call.
  void lay_out(const Tiling& tiling, Schedule& schedule);

  // How much wider and higher than the tile the largest region of the results' frame is.
  [[nodiscard]] Size apron() const { return apron_; }

 private:
  PhaseSchedule choose_patch(int phase, Rect needed, const Tiling& tiling, Demand& demand) const;
  void request_inputs(int phase, Rect needed, Schedule& schedule);
  int place_tiles(Schedule& schedule) const;

  const Pipeline& pipeline_;
  const Dataflow& flow_;
  const DeviceProfile& device_;
  Size results_;
  double bytes_;
  Size apron_;
  std::vector<std::array<PatchWork, 2>> work_;  // By phase, for patches one and four wide.
  std::vector<Rect> needed_;                    // By phase.
};

}  // namespace fuselab
