// A resampler's taps at launch. They reach the GPU as kernel arguments, since a copy from the host might
// wait.
#pragma once

#include <new>

#include "export/runtime/replay.hpp"

namespace kernels {

// Some taps of the first round, after which the weights repeat, and the table that they go in.
struct TapsBatch {
  static constexpr int capacity = 480;

  Tap* table;
  Resample access;
  Border border;
  int input_length, first, count;
  Tap taps[capacity];
};

// A thread for each tap of the batch, and a block for some of the rounds.
__global__ void spread_taps(const TapsBatch batch) {
  if (static_cast<int>(threadIdx.x) >= batch.count) return;
  const auto [axis, length, taps, period, advance] = batch.access;
  const int entry = batch.first + threadIdx.x;
  const Tap tap = batch.taps[threadIdx.x];
  for (int round = blockIdx.x; 1LL * round * period + entry / taps < length; round += gridDim.x) {
    const int wanted = tap.source + round * advance;
    const int source = fold(batch.border, wanted, batch.input_length);
    batch.table[1LL * (entry % taps) * length + round * period + entry / taps] = {
        source, batch.border == Border::zero && source != wanted ? 0 : tap.weight};
  }
}

// For each output, the least source of it and of all after it. One block does it, with a stretch a thread.
constexpr int lowest_threads = 1024;
__global__ void __launch_bounds__(lowest_threads) find_lowest(const TapTable table) {
  extern __shared__ __align__(16) float shared[];
  int* least_of_stretch = reinterpret_cast<int*>(shared);
  int* lowest = const_cast<int*>(table.lowest);
  const auto lesser = [](int a, int b) { return a < b ? a : b; };
  const int stretch = (table.length + lowest_threads - 1) / lowest_threads;
  const int begin = threadIdx.x * stretch;
  const int end = lesser(begin + stretch, table.length);
  int least = 1 << 30;
  for (int i = end - 1; i >= begin; --i) {
    for (int j = 0; j < table.count; ++j)
      least = lesser(least, table.taps[1LL * j * table.length + i].source);
    lowest[i] = least;
  }
  least_of_stretch[threadIdx.x] = least;
  __syncthreads();
  least = 1 << 30;
  for (int later = threadIdx.x + 1; later < lowest_threads; ++later)
    least = lesser(least, least_of_stretch[later]);
  for (int i = begin; i < end; ++i) lowest[i] = lesser(lowest[i], least);
}

// The kernel sums `Count` taps. A size that needs fewer gets weights of zero.
template <Axis Along, int Channels, int Count>
class TapsSlot : public PlainSlot<Channels> {
 public:
  float table[Count * 4];  // The weights of a pattern, if repeats() finds it.

  template <class Definition>
  bool take(const Definition& definition) {
    if constexpr (requires { definition.access().taps; }) {
      static_assert(sizeof definition <= sizeof definition_);
      new (definition_) Definition(definition);
      list_ = [](const void* kept, int output, Tap* taps) {
        static_cast<const Definition*>(kept)->list_taps(output, taps);
      };
      access_ = definition.access();
      return access_.axis == Along && access_.taps <= Count;
    } else {
      return false;
    }
  }

  // Whether the outputs of a round start at these inputs, as the kernel takes for granted.
  bool repeats(int advance, std::initializer_list<int> starts) {
    const int period = static_cast<int>(starts.size());
    if (access_.period != period || access_.advance != advance || access_.taps != Count) return false;
    for (int i = 0; i < period; ++i) {
      const Listed taps = listed(i);
      if (taps.at[0].source != starts.begin()[i]) return false;
      for (int j = 0; j < Count; ++j) table[j * period + i] = taps.at[j].weight;
    }
    return true;
  }

  // Whether n outputs in a row read at most step * (n - 1) + reach inputs, which a tile has room for.
  [[nodiscard]] bool fits(double step, double reach, Border border, int input_length) const {
    const double own_step = static_cast<double>(access_.advance) / access_.period;
    double behind = 1e30, ahead = -1e30;
    for (int phase = 0; phase < phases(); ++phase) {
      for (const Listed taps = listed(phase); const Tap& tap : taps.at) {
        for (int i = phase, source = tap.source; i < access_.length;
             i += access_.period, source += access_.advance) {
          const double offset = fold(border, source, input_length) - own_step * i;
          behind = offset < behind ? offset : behind;
          ahead = offset > ahead ? offset : ahead;
        }
      }
    }
    return own_step <= step && ahead - behind + 1 <= reach;
  }

  void take_room(ScratchLayout& layout) {
    offset_ = layout.take((sizeof(Tap) * Count + sizeof(int)) * access_.length);
  }

  [[nodiscard]] TapTable in(Scratch scratch) const {
    const auto* taps = reinterpret_cast<const AlignedTap*>(static_cast<char*>(scratch.data) + offset_);
    return {taps, reinterpret_cast<const int*>(taps + 1LL * Count * access_.length), access_.length, Count};
  }

  cudaError_t write(Scratch scratch, Border border, int input_length, cudaStream_t stream) const {
    if (scratch.holds_tables) return cudaSuccess;
    TapsBatch batch{const_cast<AlignedTap*>(in(scratch).taps), access_, border, input_length, 0, 0, {}};
    batch.access.taps = Count;
    const int rounds = (access_.length + access_.period - 1) / access_.period;
    for (int phase = 0; phase < phases(); ++phase) {
      const Listed taps = listed(phase);
      for (int j = 0; j < Count; ++j) {
        batch.taps[batch.count++] = taps.at[j];
        if (batch.count < TapsBatch::capacity && (phase + 1 < phases() || j + 1 < Count)) continue;
        const cudaError_t status =
            queue(spread_taps, batch, dim3(rounds < 256 ? rounds : 256), TapsBatch::capacity, 0, stream);
        if (status != cudaSuccess) return status;
        batch.first += batch.count;
        batch.count = 0;
      }
    }
    return queue(find_lowest, in(scratch), dim3(1), lowest_threads, lowest_threads * sizeof(int), stream);
  }

 private:
  struct Listed {
    Tap at[Count];
  };

  [[nodiscard]] int phases() const {
    return access_.period < access_.length ? access_.period : access_.length;
  }

  [[nodiscard]] Listed listed(int output) const {
    Listed taps;
    list_(definition_, output, taps.at);
    for (int j = access_.taps; j < Count; ++j) taps.at[j] = {taps.at[j - 1].source, -0.0F};
    return taps;
  }

  alignas(8) char definition_[64];
  void (*list_)(const void*, int, Tap*);
  Resample access_;
  std::size_t offset_;
};

}  // namespace kernels
