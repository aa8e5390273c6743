// The cards that can be planned for without having one, and what any card's limits allow a kernel.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/device_profile.hpp"

namespace fuselab {

struct Card {
  std::string key;  // "h100"
  DeviceProfile profile;
};

// The first is the one to assume.
std::span<const Card> known_cards();
// No key means the first. Throws an Error that lists the keys.
const DeviceProfile& find_card(std::string_view key);

// How many blocks each of a multiprocessor's resources has room for. The least is how many it holds.
struct BlockLimits {
  int by_threads = 0, by_slots = 0, by_registers = 0, by_shared_memory = 0;

  [[nodiscard]] int blocks() const;
};

BlockLimits block_limits(const DeviceProfile& card, int threads, int registers, int shared_bytes);

// With every lane busy in every cycle. A fused multiply-add counts as one.
double peak_operations_per_us(const DeviceProfile& card);

}  // namespace fuselab
