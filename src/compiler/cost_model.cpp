#include "compiler/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace fuselab {
namespace {

constexpr double launch_us = 2.0;
constexpr double usable_bandwidth = 0.88;
constexpr double cycles_per_instruction_alone = 2.0;
constexpr double cycles_per_wait = 700;
constexpr double cycles_per_barrier = 100;
constexpr double cycles_per_block = 400;

// Limits overlap, but never perfectly: near a tie, the time is somewhat more than either.
template <class... Times>
double soft_max(Times... times) {
  return std::sqrt(std::sqrt(((times * times * times * times) + ...)));
}

}  // namespace

int resident_blocks(const Demand& demand, const DeviceProfile& device) {
  constexpr int reserved_shared_bytes = 1024;
  const int registers = round_up(std::min(static_cast<int>(demand.registers), 255), 8);
  return std::max(1, std::min({device.blocks_per_multiprocessor, device.threads_per_multiprocessor / demand.threads,
                               device.registers_per_multiprocessor / (registers * demand.threads),
                               device.shared_bytes_per_multiprocessor / (demand.shared_bytes + reserved_shared_bytes)}));
}

double busy_cycles(const Work& warps) {
  // Each cycle it issues four warps' instructions, two of them half-rate, half a special one, and a transaction.
  return soft_max(warps.instructions / 4, warps.half_rate / 2, warps.special * 2, warps.transactions);
}

double predicted_us(const Demand& demand, const DeviceProfile& device) {
  const double blocks_each = std::ceil(demand.blocks / device.multiprocessors);
  const double waves = std::max(1.0, blocks_each / resident_blocks(demand, device));
  const double block_cycles = cycles_per_block + demand.path.instructions * cycles_per_instruction_alone +
                              demand.path.waits * cycles_per_wait + demand.barriers * cycles_per_barrier;

  const double memory_us = demand.bytes / (device.memory_gb_per_s * 1e3 * usable_bandwidth);
  const double arithmetic_us = blocks_each * busy_cycles(demand.warps) / device.clock_mhz;
  const double latency_us = waves * block_cycles / device.clock_mhz;
  return launch_us + soft_max(memory_us, arithmetic_us, latency_us);
}

}  // namespace fuselab
