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
#define __launch_bounds__(threads)

struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

inline uint2 threadIdx, blockIdx;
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

// A surface here is the address of a pair: the address of its pixels, and the bytes in a row.
template <class T>
void surf2Dwrite(T value, unsigned long long surface, int x_bytes, int y) {
  const auto* pair = reinterpret_cast<const unsigned long long*>(surface);
  std::memcpy(reinterpret_cast<char*>(pair[0]) + y * pair[1] + x_bytes, &value, sizeof value);
}

namespace shim {

struct Fibre {
  ucontext_t context;
  bool finished;
  char stack[128 * 1024];
};

inline Fibre fibres[512];
inline ucontext_t scheduler;
inline void (*kernel)(const void*);
inline const void* arguments;

inline void run_thread() {
  kernel(arguments);
  fibres[threadIdx.x].finished = true;
}

inline void run_block(unsigned threads) {
  for (unsigned i = 0; i < threads; ++i) {
    Fibre& fibre = fibres[i];
    fibre.finished = false;
    getcontext(&fibre.context);
    fibre.context.uc_stack = {fibre.stack, 0, sizeof fibre.stack};
    fibre.context.uc_link = &scheduler;
    makecontext(&fibre.context, run_thread, 0);
  }
  while (!fibres[0].finished) {
    for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) {
      swapcontext(&scheduler, &fibres[threadIdx.x].context);
      // Every thread must reach every barrier.
      if (fibres[threadIdx.x].finished != fibres[0].finished) __builtin_trap();
    }
  }
}

inline void launch(void (*entry)(const void*), const void* packed, uint2 blocks, unsigned threads,
                   unsigned shared_bytes) {
  kernel = entry;
  arguments = packed;
  for (blockIdx.y = 0; blockIdx.y < blocks.y; ++blockIdx.y) {
    for (blockIdx.x = 0; blockIdx.x < blocks.x; ++blockIdx.x) {
      std::memset(shared, 0xff, shared_bytes + sizeof(float));
      run_block(threads);
      if (__float_as_uint(shared[shared_bytes / sizeof(float)]) != ~0U) __builtin_trap();
    }
  }
}

}  // namespace shim

inline void __syncthreads() { swapcontext(&shim::fibres[threadIdx.x].context, &shim::scheduler); }
// NOLINTEND
