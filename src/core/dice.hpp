// Seeded random numbers. The standard fixes its generators but not its distributions, so these are spelled
// out to give the same numbers on every machine.
#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace fuselab {

class Dice {
 public:
  explicit Dice(uint32_t seed) : generator_(seed) {}

  // Both ends included.
  int integer(int low, int high) { return low + static_cast<int>(generator_() % (high - low + 1U)); }
  double real(double low, double high) {
    return low + (high - low) * static_cast<double>(generator_()) * 0x1p-32;
  }
  bool one_in(int n) { return integer(1, n) == 1; }

  const auto& pick(const auto& options) {
    return options[integer(0, static_cast<int>(std::size(options)) - 1)];
  }

 private:
  std::mt19937 generator_;
};

}  // namespace fuselab
