// The kernels of texture_sample: one fills a CUDA array, and one reads it through the texture unit.
#pragma once

#include "lib/gpu/pass.hpp"
#include "passes/texture/sampling.hpp"

namespace kernels::texture {

PIXEL_FN Point own_pixel(int first_row) {
  return {static_cast<int>(blockIdx.x * tile_width + threadIdx.x % tile_width),
          static_cast<int>(first_row + blockIdx.y * tile_height + threadIdx.x / tile_width)};
}

// An array's layout is the driver's secret, so a kernel writes it through a surface.
template <class In, class Sample>
PIXEL_FN void fill_array(const FillArguments& args) {
  const auto [x, y] = own_pixel(args.first_row);
  if (x >= args.image.size.width || y >= args.image.size.height) return;
  const auto pixel = pixel_at<In>(args.image, x, y);
  constexpr int samples = In::channels == 3 ? 4 : 1;  // No texture has three.
  Samples<Sample, samples> texel;
  UNROLL
  for (int i = 0; i < samples; ++i) texel.set(i, i < In::channels ? pixel[i % In::channels] : 1);

  constexpr int bytes = decltype(texel)::bytes;
  const auto write = [&, column = x, row = y](auto value) {
    surf2Dwrite(value, args.surface, column * bytes, row);
  };
  if constexpr (bytes == 1) write(static_cast<u8>(texel.word[0]));
  if constexpr (bytes == 2) write(static_cast<u16>(texel.word[0]));
  if constexpr (bytes == 4) write(texel.word[0]);
  if constexpr (bytes == 8) write(uint2{texel.word[0], texel.word[1]});
  if constexpr (bytes == 16) write(texel.four_words(0));
}

template <int C, bool Integers, int Which>
PIXEL_FN void sample_array(const SampleArguments& args) {
  const auto [x, y] = own_pixel(args.first_row);
  if (x >= args.result.size.width || y >= args.result.size.height) return;
  const auto pixel = sample<C, Integers, static_cast<Filter>(Which)>(args, x, y);
  UNROLL
  for (int c = 0; c < C; ++c) row_of(args.result, y, c)[x] = pixel[c];
}

}  // namespace kernels::texture
