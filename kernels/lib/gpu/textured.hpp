// Images read through the texture unit. A texel is a pixel's raw bytes, which are unpacked as a plain load's
// are, so that every memory path gives the same bits.
#pragma once

#include "lib/gpu/memory.hpp"

namespace kernels {

#ifdef __CUDACC__
// As tex2D<uint4>, but plainly a pure function, so that overlapping windows share their fetches.
PIXEL_FN uint4 fetch_texel(unsigned long long texture, float x, float y) {
  uint4 v;
  asm("tex.2d.v4.u32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
      : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
      : "l"(texture), "f"(x), "f"(y));
  return v;
}
#endif

// A texture over an image of this type, whether that lies in a CUDA array or in linear memory. Its
// coordinates count pixels, and the hardware clamps them to the image.
template <class Image>
struct Textured;

template <class Sample, int PerPixel>
struct Textured<Packed<Sample, PerPixel>> {
  static constexpr int channels = Packed<Sample, PerPixel>::channels;
  unsigned long long texture;

  template <int First, int C, int W, int H, int Run>
  [[nodiscard]] PIXEL_FN Pixels<W, H, C> unpack(const Spots<W, H, Run>& spots) const {
    Pixels<W, H, C> pixels;
    UNROLL
    for (int lane = 0; lane < W * H; ++lane) {
      const uint4 texel = fetch_texel(texture, spots.x[lane % W] + 0.5F, spots.y[lane / W] + 0.5F);
      const Samples<Sample, 16 / sizeof(Sample)> samples{{texel.x, texel.y, texel.z, texel.w}};
      UNROLL
      for (int c = 0; c < C; ++c) pixels[c][lane] = samples.get(First + c);
    }
    return pixels;
  }
  [[nodiscard]] PIXEL_FN auto read(const auto& spots) const { return unpack<0, channels>(spots); }
  [[nodiscard]] PIXEL_FN auto alpha(const auto& spots) const { return unpack<channels, 1>(spots); }
};

// The planes lie one below another in a single texture, so with several the rows are clamped here.
template <int C, class Sample>
struct Textured<Planes<C, Sample>> {
  Textured<Packed<Sample, 1>> planes;
  int height;

  template <int W, int H, int Run>
  [[nodiscard]] PIXEL_FN Pixels<W, H, C> read(const Spots<W, H, Run>& spots) const {
    Pixels<W, H, C> pixels;
    UNROLL
    for (int c = 0; c < C; ++c) {
      Spots<W, H, Run> in_plane = spots;
      UNROLL
      for (int row = 0; C > 1 && row < H; ++row)
        in_plane.y[row] = c * height + clamp_index(spots.y[row], height - 1);
      pixels[c] = planes.read(in_plane)[0];
    }
    return pixels;
  }
};

template <class Image>
struct AlphaOf<Textured<Image>> {
  Textured<Image> pixels;

  [[nodiscard]] PIXEL_FN auto read(const auto& spots) const { return pixels.alpha(spots); }
};

}  // namespace kernels
