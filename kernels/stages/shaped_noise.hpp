// Turns numbers that are evenly spread from 0 to 1 into noise on an image, whichever generator drew them.
#pragma once

#include "lib/filter.hpp"

namespace kernels {

struct ShapedNoise {
  enum class Kind { gaussian, uniform, lognormal, impulse };
  static constexpr Choice kinds{"gaussian uniform lognormal impulse"};
  static constexpr float ln_2 = 0.69314718F;

  Kind kind = Kind::gaussian;
  float width = 0;  // The deviation (of the factor's log2, for lognormal), or the share of pixels hit.

  static constexpr void describe(auto& param) {
    param(&ShapedNoise::kind, "kind", kinds, "Its distribution.");
  }

  // From the highest power down.
  template <class P>
  PIXEL_FN static P horner(const P& x, float first, auto... rest) {
    P sum = filled_like(x, first);
    ((sum = fma(sum, x, rest)), ...);
    return sum;
  }

  // The normal value that has this share of them below it, by Giles's fit of the inverse error function.
  template <class P>
  PIXEL_FN static P normal_at(const P& share) {
    const P x = fma(share, 2.0F, -1.0F);
    const P w = log2((1.0F - x) * (1.0F + x)) * -ln_2;
    const P in_middle = horner(w - 2.5F, 2.81022636e-8F, 3.43273939e-7F, -3.5233877e-6F, -4.39150654e-6F,
                               2.1858087e-4F, -1.25372503e-3F, -4.17768164e-3F, 0.246640727F, 1.50140941F);
    const P in_tails =
        horner(sqrt(w) - 3.0F, -2.00214257e-4F, 1.00950558e-4F, 1.34934322e-3F, -3.67342844e-3F,
               5.73950773e-3F, -7.6224613e-3F, 9.43887047e-3F, 1.00167406F, 2.83297682F);
    return select(w < 5.0F, in_middle, in_tails) * x * 1.41421356F;
  }

  template <class P>
  PIXEL_FN P operator()(const P& v, const P& draws) const {
    constexpr float root_of_12 = 3.4641016F;
    if (kind == Kind::uniform) return fma(draws - 0.5F, width * root_of_12, v);
    if (kind == Kind::impulse) {
      const float half = (width < 1 ? width : 1) * 0.5F;
      return select(draws[0] < half, 0.0F, select(draws[0] > 1 - half, filled_like(v, 1), v));
    }
    const P normal = normal_at(draws);
    // The shift gives the factor a mean of 1.
    return kind == Kind::gaussian ? fma(normal, width, v)
                                  : v * exp2(fma(normal, width, -ln_2 / 2 * width * width));
  }
};

}  // namespace kernels
