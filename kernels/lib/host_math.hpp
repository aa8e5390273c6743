// Double-precision helpers for the code in a filter that runs once an edit, on the host.
#pragma once

namespace kernels::host {

constexpr double pi = 3.14159265358979323846;
constexpr double log2_e = 1.44269504088896340736;

// NVRTC parses that code too, though it never runs it.
#ifdef __CUDACC__
inline double exp(double v) { return ::exp(v); }
inline double sin(double v) { return ::sin(v); }
#else
inline double exp(double v) { return __builtin_exp(v); }
inline double sin(double v) { return __builtin_sin(v); }
#endif

constexpr double abs(double v) { return v < 0 ? -v : v; }

constexpr long long floor(double v) {
  const auto truncated = static_cast<long long>(v);
  return static_cast<double>(truncated) > v ? truncated - 1 : truncated;
}

// Forgives the error of a float: ten times 0.1f is 1, not 2.
constexpr long long ceil(double v) { return -floor(-v + abs(v) * 1e-7); }

// The height of a Gaussian that peaks at 1. A sigma of 0 stands for an infinite one: the flat top of a box.
inline double bell(double distance, double sigma) {
  return sigma == 0 ? 1 : exp(-distance * distance / (2 * sigma * sigma));
}

inline double bell_area(int radius, double sigma) {
  double sum = 1;
  for (int d = 1; d <= radius; ++d) sum += 2 * bell(d, sigma);
  return sum;
}

}  // namespace kernels::host
