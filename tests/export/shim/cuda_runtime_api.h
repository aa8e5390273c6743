// Just enough of CUDA's runtime for the host compiler to build an exported file. A launch runs at once.
#pragma once

#include <cstddef>

#include "cuda_shim.hpp"

#define __host__
#define __device__
#define __forceinline__ inline

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
using cudaStream_t = void*;

struct dim3 {
  explicit dim3(unsigned columns, unsigned rows = 1) : x(columns), y(rows) {}
  unsigned x, y;
};

cudaError_t cudaFuncSetAttribute(auto /*kernel*/, cudaFuncAttribute /*attribute*/, int /*value*/) {
  return cudaSuccess;
}

template <class Arguments>
cudaError_t cudaLaunchKernel(void (*kernel)(Arguments), dim3 blocks, dim3 threads, void** arguments,
                             std::size_t shared_bytes, cudaStream_t /*stream*/) {
  static void (*running)(Arguments);
  running = kernel;
  shim::launch([](const void* args) { running(*static_cast<const Arguments*>(args)); }, arguments[0],
               {blocks.x, blocks.y}, threads.x, shared_bytes);
  return cudaSuccess;
}
