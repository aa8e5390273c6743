// One pixel of texture_sample, on either processor.
#pragma once

#include "passes/texture/unit.hpp"
#include "stages/affine_sampler.hpp"

namespace kernels::texture {

constexpr int tile_width = 32, tile_height = 8;

enum class Filter { linear, nearest, exact };

struct FillArguments {
  DeviceImage image;
  unsigned long long surface;
  int first_row;
};

struct SampleArguments {
  DeviceImage result;
  unsigned long long texture;
  float to_source[2][3];
  float width_units, height_units;  // Pixels in one unit of a coordinate: 1, or the image's sides.
  int first_row;
};

template <int C, bool Integers, Filter Which>
PIXEL_FN Pixel<float, C> sample(const SampleArguments& args, int column, int row) {
  const Place place{column, row, args.result.size.width, args.result.size.height};
  const float x = AffineSampler::position(args.to_source[0], place);
  const float y = AffineSampler::position(args.to_source[1], place);
  // A texel's centre lies half a step in.
  const auto at = [&](float across, float down) {
    return fetch<C, Integers>(args.texture, (across + 0.5F) / args.width_units,
                              (down + 0.5F) / args.height_units);
  };

  if constexpr (Which == Filter::exact) {
    const float left = round_down(x);
    const float top = round_down(y);
    const auto step = [](const auto& from, const auto& to, float part) { return from + (to - from) * part; };
    const auto line = [&](float down) { return step(at(left, down), at(left + 1, down), x - left); };
    return step(line(top), line(top + 1), y - top);
  } else {
    // The unit would round so too. Doing it here leaves no tie for a card to break in a way of its own.
    constexpr float steps = Which == Filter::linear ? 256 : 1;
    return at(round_down(x * steps + 0.5F) * (1 / steps), round_down(y * steps + 0.5F) * (1 / steps));
  }
}

}  // namespace kernels::texture
