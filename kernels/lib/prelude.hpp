// The few words that differ between the host compiler and NVRTC. Nothing in kernels/ includes a standard
// header: NVRTC has none, and the CPU back end compiles these files once for each instruction set.
#pragma once

#ifdef __CUDACC__
#define PIXEL_FN __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#else
#define PIXEL_FN [[gnu::always_inline]] inline
#define UNROLL
#define ROLLED
#endif

namespace kernels {

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

}  // namespace kernels
