#include "compiler/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace fuselab {
namespace {

// Fitted by tests/tuning/fit.py to 830 timings of 38 kernels on an H100.
constexpr double launch_us = 2.9;
constexpr double usable_bandwidth = 0.88;
// The cycles for which one warp's instruction, or a byte for each of its threads, holds up a multiprocessor.
constexpr double issue_cycles = 0.3;
constexpr double half_rate_cycles = 0.55;
constexpr double special_cycles = 2;
constexpr double transaction_cycles = 1.35;
constexpr double loaded_byte_cycles = 0.25;
// The cycles that a block takes when it has the multiprocessor to itself.
constexpr double block_latency = 1600;
constexpr double instruction_latency = 2.5;
constexpr double loaded_byte_latency = 7;
constexpr double wait_latency = 650;
constexpr double barrier_latency = 230;
// The GPU idles in part while the first blocks start and the last ones end.
constexpr double tail_share = 0.66;

// Limits overlap, but never perfectly: near a tie, the time is somewhat more than either.
template <class... Times>
double soft_max(Times... times) {
  return std::sqrt(std::sqrt(((times * times * times * times) + ...)));
}

}  // namespace

int resident_blocks(const Demand& demand, const DeviceProfile& device) {
  constexpr int reserved_shared_bytes = 1024;
  // The compiler gets by with fewer than the count of live values suggests.
  const int registers = round_up(std::min(static_cast<int>(0.75 * demand.registers) + 4, 255), 8);
  return std::max(
      1, std::min({device.blocks_per_multiprocessor, device.threads_per_multiprocessor / demand.threads,
                   device.registers_per_multiprocessor / (registers * demand.threads),
                   device.shared_bytes_per_multiprocessor / (demand.shared_bytes + reserved_shared_bytes)}));
}

double busy_cycles(const Work& warps) {
  return soft_max(issue_cycles * warps.instructions, half_rate_cycles * warps.half_rate,
                  special_cycles * warps.special,
                  transaction_cycles * warps.transactions + loaded_byte_cycles * warps.loaded);
}

double predicted_us(const Demand& demand, const DeviceProfile& device) {
  const double blocks_each = std::max(1.0, demand.blocks / device.multiprocessors);
  const double waves = std::max(1.0, blocks_each / resident_blocks(demand, device));
  const double alone_us = (block_latency + instruction_latency * demand.path.instructions +
                           loaded_byte_latency * demand.path.loaded + wait_latency * demand.path.waits +
                           barrier_latency * demand.barriers) /
                          device.clock_mhz;

  const double memory_us = demand.bytes / (device.memory_gb_per_s * 1e3 * usable_bandwidth);
  const double arithmetic_us = blocks_each * busy_cycles(demand.warps) / device.clock_mhz;
  return launch_us + soft_max(memory_us, arithmetic_us, waves * alone_us) + tail_share * alone_us;
}

}  // namespace fuselab
