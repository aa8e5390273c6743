// Just enough of CUDA for the host compiler to build a generated kernel. Each thread of a block is a fibre
// that runs on alone until a barrier, so a missing barrier always shows, as a read of shared memory's poison.
#pragma once

#include <ucontext.h>

#include <cstring>

// NOLINTBEGIN: these names are CUDA's.
#define __global__
#define __shared__
#define __grid_constant__
#define __align__(bytes)
#define __launch_bounds__(...)

struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

inline uint2 threadIdx, blockIdx, gridDim;
extern "C" {
alignas(16) inline float shared[64 * 1024];
}

template <class T>
T __ldg(const T* from) {
  if (reinterpret_cast<unsigned long>(from) % alignof(T) != 0) __builtin_trap();
  return *from;
}
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline float __fmaf_rn(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline float __saturatef(float v) { return v > 0 ? (v < 1 ? v : 1) : 0; }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned order) {
  const unsigned long long bytes = static_cast<unsigned long long>(high) << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (order >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __clz(unsigned bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
inline int __ffs(unsigned bits) { return __builtin_ffs(static_cast<int>(bits)); }

// Only one fibre runs at a time.
template <class T>
T exchanged(T* place, T value) {
  const T old = *place;
  *place = value;
  return old;
}
template <class T>
T atomicAdd(T* place, T value) {
  return exchanged<T>(place, *place + value);
}
template <class T>
T atomicCAS(T* place, T expected, T value) {
  return exchanged(place, *place == expected ? value : *place);
}
template <class T>
T atomicMin(T* place, T value) {
  return exchanged(place, value < *place ? value : *place);
}
template <class T>
T atomicMax(T* place, T value) {
  return exchanged(place, value > *place ? value : *place);
}

// A surface here is the address of a pair: the address of its pixels, and the bytes in a row.
template <class T>
void surf2Dwrite(T value, unsigned long long surface, int x_bytes, int y) {
  const auto* pair = reinterpret_cast<const unsigned long long*>(surface);
  std::memcpy(reinterpret_cast<char*>(pair[0]) + y * pair[1] + x_bytes, &value, sizeof value);
}

// A texture here is the address of a shim::Texture. It reads the nearest texel, and clamps.
namespace shim {
struct Texture {
  const char* data;
  int width, height, row_bytes, texel_bytes;
};
}  // namespace shim

inline uint4 fetch_texel(unsigned long long handle, float x, float y) {
  const auto& texture = *reinterpret_cast<const shim::Texture*>(handle);
  const auto cell = [](float at, int length) { return at < 0 ? 0L : (at < length ? long(at) : length - 1L); };
  uint4 texel{};
  std::memcpy(&texel,
              texture.data + cell(y, texture.height) * texture.row_bytes +
                  cell(x, texture.width) * texture.texel_bytes,
              texture.texel_bytes);
  return texel;
}

inline float half_to_float(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
inline unsigned short float_to_half(float value) {
  return __builtin_bit_cast(unsigned short, static_cast<_Float16>(value));
}

namespace shim {

// A context only starts a fibre. Jumps do the switching, as swapcontext makes a system call each time.
using JumpPoint = void* [5];

struct Fibre {
  ucontext_t start;
  JumpPoint point;
  bool started, finished;
  char stack[128 * 1024];
};

struct Barrier {
  unsigned arrived, round;
};

inline Fibre fibres[1024];
inline Barrier block_barrier, warp_barriers[32];
inline unsigned block_threads;
inline unsigned long progress;
inline unsigned long long lane_values[2][1024];
inline JumpPoint scheduler;
inline void (*kernel)(const void*);
inline const void* arguments;

[[gnu::noinline]] inline void jump_to(JumpPoint point) { __builtin_longjmp(point, 1); }

[[gnu::noinline]] inline void stand_back() {
  if (__builtin_setjmp(fibres[threadIdx.x].point) == 0) jump_to(scheduler);
}

[[gnu::noinline]] inline void resume(Fibre& fibre) {
  if (__builtin_setjmp(scheduler) != 0) return;
  if (exchanged(&fibre.started, true)) jump_to(fibre.point);
  setcontext(&fibre.start);
}

inline void run_thread() {
  kernel(arguments);
  fibres[threadIdx.x].finished = true;
  ++progress;
  jump_to(scheduler);
}

// The last to arrive stands back too, so that threads always go on in the order of their numbers.
inline void wait_at(Barrier& barrier, unsigned threads) {
  const unsigned round = barrier.round;
  if (++barrier.arrived == threads) barrier = {0, round + 1};
  ++progress;
  do {
    stand_back();
  } while (barrier.round == round);
}

inline void wait_for_warp() { wait_at(warp_barriers[threadIdx.x / 32], 32); }

// Every lane of the warp offers a value, and `pick` reads them. No lane gets more than a round ahead, so
// two sets of values are enough.
template <class T>
auto share_in_warp(T value, auto pick) {
  auto* values = lane_values[warp_barriers[threadIdx.x / 32].round % 2];
  std::memcpy(&values[threadIdx.x], &value, sizeof value);
  wait_for_warp();
  return pick([&](unsigned lane) {
    T other;
    std::memcpy(&other, &values[threadIdx.x / 32 * 32 + lane], sizeof other);
    return other;
  });
}

// A lane beyond the warp gives the thread its own value.
template <class T>
T from_lane(T value, unsigned lane) {
  return share_in_warp(value, [&](auto of) { return lane < 32 ? of(lane) : value; });
}

inline void run_block(unsigned threads) {
  for (unsigned i = 0; i < threads; ++i) {
    Fibre& fibre = fibres[i];
    fibre.started = fibre.finished = false;
    getcontext(&fibre.start);
    fibre.start.uc_stack = {fibre.stack, 0, sizeof fibre.stack};
    fibre.start.uc_link = nullptr;
    makecontext(&fibre.start, run_thread, 0);
  }
  for (bool running = true; running;) {
    const unsigned long before = progress;
    running = false;
    for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) {
      if (!fibres[threadIdx.x].finished) resume(fibres[threadIdx.x]);
      running |= !fibres[threadIdx.x].finished;
    }
    // Every thread must reach every barrier.
    if (running && progress == before) __builtin_trap();
  }
}

inline void launch(void (*entry)(const void*), const void* packed, uint2 blocks, unsigned threads,
                   unsigned shared_bytes) {
  kernel = entry;
  arguments = packed;
  gridDim = blocks;
  block_threads = threads;
  for (blockIdx.y = 0; blockIdx.y < blocks.y; ++blockIdx.y) {
    for (blockIdx.x = 0; blockIdx.x < blocks.x; ++blockIdx.x) {
      std::memset(shared, 0xff, shared_bytes + sizeof(float));
      run_block(threads);
      if (__float_as_uint(shared[shared_bytes / sizeof(float)]) != ~0U) __builtin_trap();
    }
  }
}

}  // namespace shim

inline void __syncthreads() { shim::wait_at(shim::block_barrier, shim::block_threads); }

// All 32 lanes must take part in these.
inline void __syncwarp() { shim::wait_for_warp(); }
template <class T>
T __shfl_sync(unsigned, T value, unsigned lane) {
  return shim::from_lane(value, lane % 32);
}
template <class T>
T __shfl_xor_sync(unsigned, T value, unsigned flip) {
  return shim::from_lane(value, (threadIdx.x % 32) ^ flip);
}
template <class T>
T __shfl_up_sync(unsigned, T value, unsigned by) {
  return shim::from_lane(value, threadIdx.x % 32 - by);
}
template <class T>
T __shfl_down_sync(unsigned, T value, unsigned by) {
  return shim::from_lane(value, threadIdx.x % 32 + by);
}
inline unsigned __ballot_sync(unsigned, bool vote) {
  return shim::share_in_warp(vote, [](auto of) {
    unsigned votes = 0;
    for (unsigned lane = 0; lane < 32; ++lane) votes |= unsigned{of(lane)} << lane;
    return votes;
  });
}
// NOLINTEND
