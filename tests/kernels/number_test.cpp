// The host's approximate functions against the standard library's.
#include "lib/number.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace {

constexpr float infinite = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float denormal = 1e-40F;

// Over a million floats, spread evenly by their bits. Both limits have the same sign, and `low` is nearer 0.
double worst_relative_error(float low, float high, float (*approximate)(float), double (*exact)(double)) {
  const auto first = std::bit_cast<unsigned>(low);
  const auto last = std::bit_cast<unsigned>(high);
  double worst = 0;
  for (unsigned bits = first; bits <= last; bits += (last - first) / 1000000 + 1) {
    const auto v = std::bit_cast<float>(bits);
    const double error = approximate(v) == exact(v) ? 0 : std::abs(approximate(v) / exact(v) - 1);
    worst = std::isnan(error) ? infinite : std::max(worst, error);
  }
  return worst;
}

TEST(Number, Exp2IsAccurate) {
  EXPECT_LT(worst_relative_error(1e-10F, 127.999F, kernels::exp2, std::exp2), 5e-7);
  EXPECT_LT(worst_relative_error(-1e-10F, -125.999F, kernels::exp2, std::exp2), 5e-7);
}

TEST(Number, Log2IsAccurate) {
  EXPECT_LT(worst_relative_error(1.2e-38F, 3.4e38F, kernels::log2, std::log2), 5e-7);
  EXPECT_LT(worst_relative_error(0.99F, 1.01F, kernels::log2, std::log2), 5e-7);
}

TEST(Number, PowersOfTwoAreExact) {
  for (int n = -126; n <= 127; ++n) {
    EXPECT_EQ(kernels::exp2(static_cast<float>(n)), std::ldexp(1.0F, n));
    EXPECT_EQ(kernels::log2(std::ldexp(1.0F, n)), n);
  }
}

TEST(Number, ExtremesGiveTheirLimits) {
  EXPECT_EQ(kernels::exp2(-infinite), 0);
  EXPECT_EQ(kernels::exp2(128.0F), infinite);
  EXPECT_EQ(kernels::exp2(infinite), infinite);
  EXPECT_EQ(kernels::log2(0.0F), -infinite);
  EXPECT_EQ(kernels::log2(-0.0F), -infinite);
  EXPECT_EQ(kernels::log2(infinite), infinite);
  EXPECT_EQ(kernels::reciprocal(infinite), 0);
}

TEST(Number, NanPassesThroughFunctionsAndNotThroughLimits) {
  EXPECT_TRUE(std::isnan(kernels::exp2(not_a_number)));
  EXPECT_TRUE(std::isnan(kernels::log2(not_a_number)));
  EXPECT_TRUE(std::isnan(kernels::log2(-1.0F)));
  EXPECT_TRUE(std::isnan(kernels::sqrt(-1.0F)));
  EXPECT_EQ(kernels::min(not_a_number, 1.0F), 1);
  EXPECT_EQ(kernels::max(not_a_number, 1.0F), 1);
}

TEST(Number, DenormalsCountAsZero) {
  EXPECT_EQ(kernels::exp2(-126.2F), 0);
  EXPECT_EQ(kernels::log2(denormal), -infinite);
  EXPECT_EQ(kernels::sqrt(denormal), 0);
  EXPECT_EQ(kernels::reciprocal(-denormal), -infinite);
  EXPECT_EQ(kernels::reciprocal(3e38F), 0);
}

}  // namespace
