// Counts the pixels in which two float images differ, so that the verdict needs no image on the host.
#include "lib/gpu/arguments.hpp"

using namespace kernels;

extern "C" __global__ void filter_kernel(const __grid_constant__ DifferenceArguments args) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= args.size.width) return;

  unsigned long long differing = 0;
  float largest = 0;
  for (long long y = blockIdx.y; y < args.size.height; y += gridDim.y) {
    const float* a = reinterpret_cast<const float*>(args.a.data + y * args.a.row_bytes) + x * args.samples;
    const float* b = reinterpret_cast<const float*>(args.b.data + y * args.b.row_bytes) + x * args.samples;
    bool differs = false;
    for (int i = 0; i < args.samples; ++i) {
      if (__float_as_uint(a[i]) == __float_as_uint(b[i]) || (isnan(a[i]) && isnan(b[i]))) continue;
      differs = true;
      largest = fmaxf(largest, isnan(a[i]) || isnan(b[i]) ? __int_as_float(0x7f800000) : fabsf(a[i] - b[i]));
    }
    differing += differs;
  }
  if (differing == 0) return;
  atomicAdd(&args.totals->differing_pixels, differing);
  // Floats that are not negative sort as their bits do.
  atomicMax(reinterpret_cast<unsigned*>(&args.totals->largest), __float_as_uint(largest));
}
