// One fetch from a 2D texture: by the texture unit on the GPU, and by a model of it on the CPU.
#pragma once

#include "lib/gpu/arguments.hpp"
#include "lib/pixel.hpp"
#include "passes/texture/sampler.hpp"

namespace kernels::texture {

#ifdef __CUDACC__

// The type that an instruction asks for must be the one that the texture was made to give.
template <int C, bool Integers>
PIXEL_FN Pixel<float, C> fetch(unsigned long long texture, float u, float v) {
  const auto colour = [](const auto& texel) -> Pixel<float, 3> {
    return {{static_cast<float>(texel.x), static_cast<float>(texel.y), static_cast<float>(texel.z)}};
  };
  if constexpr (C == 3) {
    return Integers ? colour(tex2D<uint4>(texture, u, v)) : colour(tex2D<float4>(texture, u, v));
  } else {
    return {{Integers ? static_cast<float>(tex2D<unsigned>(texture, u, v)) : tex2D<float>(texture, u, v)}};
  }
}

#else

// On the CPU, a texture's handle is the address of one of these.
struct UnitModel {
  Sampler sampler;
  Extent size;
  const float* planes;
  long long row_step, channel_step;
  double largest;  // Of an integer texel; 0 for floats.

  // With pixel coordinates the unit neither wraps nor mirrors, and does not complain.
  [[nodiscard]] Border border() const {
    if (sampler.address == Address::border) return Border::zero;
    if (sampler.address == Address::clamp || !sampler.normalizes_coordinates) return Border::clamp;
    return sampler.address == Address::wrap ? Border::wrap : Border::mirror;
  }

  // As the array holds it.
  [[nodiscard]] double texel(int x, int y, int channel) const {
    const int column = fold(border(), x, size.width);
    const int row = fold(border(), y, size.height);
    if (border() == Border::zero && (column != x || row != y)) return 0;
    const float value = planes[channel * channel_step + row * row_step + column];
    return largest == 0 ? value : __builtin_rint(min(max(value, 0.0F), 1.0F) * largest);
  }

  // The unit deals out a weight of 256 in whole parts: across, and then down each column. Integers are
  // blended to 16 bits. Each share is rounded as an H100 was measured to.
  [[nodiscard]] double blend(double x, double y, int channel) const {
    const auto rounded = [](double value) { return static_cast<long long>(__builtin_floor(value + 0.5)); };
    const long long across = rounded((x - 0.5) * 256);
    const long long down = rounded((y - 0.5) * 256);
    const long long right = across & 255;
    const long long lower = down & 255;
    const long long lower_right = (right * lower + 128) / 256;
    const auto part = [&](int dx, int dy, long long weight) {
      if (weight == 0) return 0.0;
      return texel(static_cast<int>(across >> 8) + dx, static_cast<int>(down >> 8) + dy, channel) *
             static_cast<double>(weight) / 256;
    };
    const double sum = part(0, 0, 256 - right - lower + lower_right) + part(1, 0, right - lower_right) +
                       part(0, 1, lower - lower_right) + part(1, 1, lower_right);
    return largest == 0 ? sum : static_cast<double>(rounded(sum * (65535 / largest))) / 65535;
  }

  [[nodiscard]] double read(double u, double v, int channel) const {
    const double x = sampler.normalizes_coordinates ? u * size.width : u;
    const double y = sampler.normalizes_coordinates ? v * size.height : v;
    if (sampler.is_linear) return blend(x, y, channel);
    const double stored =
        texel(static_cast<int>(__builtin_floor(x)), static_cast<int>(__builtin_floor(y)), channel);
    return largest == 0 || sampler.reads_integers ? stored : stored / largest;
  }
};

template <int C, bool Integers>
PIXEL_FN Pixel<float, C> fetch(unsigned long long texture, float u, float v) {
  const auto& unit = *reinterpret_cast<const UnitModel*>(texture);  // NOLINT(performance-no-int-to-ptr)
  Pixel<float, C> pixel;
  for (int c = 0; c < C; ++c) pixel[c] = static_cast<float>(unit.read(u, v, c));
  return pixel;
}

#endif

}  // namespace kernels::texture
