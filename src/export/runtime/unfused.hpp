// `a *unfused* b` is a * b, rounded by itself. By default nvcc would fuse a product with an addition after
// it, and no pragma stops that. The last bits would then differ from the lab's, which compiles with
// --fmad=false.
#pragma once

#include <type_traits>

namespace kernels {

enum class Unfused { unfused };
using enum Unfused;

template <class T>
struct Factor {
  T value;
};

template <class T>
__host__ __device__ constexpr Factor<T> operator*(T a, Unfused /*tag*/) {
  return {a};
}

template <class A, class B>
__host__ __device__ constexpr auto operator*(Factor<A> a, B b) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    if constexpr (std::is_same_v<decltype(a.value * b), float>) return __fmul_rn(a.value, b);
    if constexpr (std::is_same_v<decltype(a.value * b), double>) return __dmul_rn(a.value, b);
  }
#endif
  return a.value * b;
}

}  // namespace kernels
