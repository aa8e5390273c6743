// Images in global memory: packed pixels as files have them, float planes between kernels, and the screen.
#pragma once

#include "lib/gpu/patch.hpp"

namespace kernels {

using u8 = unsigned char;
using u16 = unsigned short;

struct Half {
  u16 bits;
};

#ifdef __CUDACC__
PIXEL_FN float half_to_float(u16 bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
PIXEL_FN u16 float_to_half(float value) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#endif

// A few samples, moved with the widest instructions that fit.
template <class Sample, int Count>
struct Samples {
  static constexpr int bytes = Count * sizeof(Sample);
  static constexpr float maximum = sizeof(Sample) == 1 ? 255 : 65535;
  // In the floats from 2^23 up, the low bits are an integer. That makes converting one multiply-add, where
  // the conversion instructions run at an eighth of the rate.
  static constexpr float two_to_23 = 8388608;

  unsigned word[(bytes + 3) / 4];

  PIXEL_FN void load(const char* from) {
    if constexpr (bytes == 1) {
      word[0] = __ldg(reinterpret_cast<const u8*>(from));
    } else if constexpr (bytes == 2) {
      word[0] = __ldg(reinterpret_cast<const u16*>(from));
    } else if constexpr (bytes == 4) {
      word[0] = __ldg(reinterpret_cast<const unsigned*>(from));
    } else if constexpr (bytes == 8) {
      const uint2 pair = __ldg(reinterpret_cast<const uint2*>(from));
      word[0] = pair.x, word[1] = pair.y;
    } else {
      UNROLL
      for (int i = 0; i < bytes / 4; i += 4) {
        const uint4 four = __ldg(reinterpret_cast<const uint4*>(from) + i / 4);
        word[i] = four.x, word[i + 1] = four.y, word[i + 2] = four.z, word[i + 3] = four.w;
      }
    }
  }

  [[nodiscard]] PIXEL_FN uint4 four_words(int i) const {
    return {word[i], word[i + 1], word[i + 2], word[i + 3]};
  }

  PIXEL_FN void store(char* to) const {
    if constexpr (bytes == 1) {
      *reinterpret_cast<u8*>(to) = static_cast<u8>(word[0]);
    } else if constexpr (bytes == 2) {
      *reinterpret_cast<u16*>(to) = static_cast<u16>(word[0]);
    } else if constexpr (bytes == 4) {
      *reinterpret_cast<unsigned*>(to) = word[0];
    } else if constexpr (bytes == 8) {
      *reinterpret_cast<uint2*>(to) = {word[0], word[1]};
    } else {
      UNROLL
      for (int i = 0; i < bytes / 4; i += 4) reinterpret_cast<uint4*>(to)[i / 4] = four_words(i);
    }
  }

  [[nodiscard]] PIXEL_FN float get(int i) const {
    if constexpr (is_same<Sample, float>) {
      return __uint_as_float(word[i]);
    } else if constexpr (is_same<Sample, Half>) {
      return half_to_float(static_cast<u16>(word[i / 2] >> i % 2 * 16));
    } else {
      const unsigned order = sizeof(Sample) == 1 ? 0x7440 + i % 4 : 0x7410 + i % 2 * 0x22;
      const unsigned biased = __byte_perm(word[i * sizeof(Sample) / 4], __float_as_uint(two_to_23), order);
      return __fmaf_rn(__uint_as_float(biased), 1 / maximum, -two_to_23 * (1 / maximum));
    }
  }

  // Call it for each i in rising order. Integers are clamped and rounded to nearest, and NaN becomes 0.
  PIXEL_FN void set(int i, float value) {
    if constexpr (is_same<Sample, float>) {
      word[i] = __float_as_uint(value);
    } else {
      const unsigned rounded = is_same<Sample, Half>
                                   ? float_to_half(value)
                                   : __float_as_uint(__fmaf_rn(__saturatef(value), maximum, two_to_23));
      const unsigned place = i * sizeof(Sample) % 4;
      const unsigned order = place == 1 ? 0x40 : (place == 2 ? 0x5410 : 0x4210);
      unsigned& target = word[i * sizeof(Sample) / 4];
      target = place == 0 ? rounded : __byte_perm(target, rounded, order);
    }
  }
};

// Interleaved pixels of 1 (grey), 2 (grey and alpha) or 4 (colour and alpha) samples.
template <class Sample, int PerPixel>
struct Packed : Buffer {
  static constexpr int channels = PerPixel == 4 ? 3 : 1;

  // No image has 2^32 pixels, and an index of 32 bits saves an instruction on every access.
  [[nodiscard]] PIXEL_FN char* address(unsigned x, unsigned y) const {
    constexpr unsigned pixel_bytes = PerPixel * sizeof(Sample);
    return data + static_cast<unsigned long long>(y * (row_bytes / pixel_bytes) + x) * pixel_bytes;
  }

  template <int First, int C, int W, int H, int Run>
  [[nodiscard]] PIXEL_FN Pixels<W, H, C> unpack(const Spots<W, H, Run>& spots) const {
    Pixels<W, H, C> pixels;
    UNROLL
    for (int lane = 0; lane < W * H; lane += Run) {
      Samples<Sample, Run * PerPixel> run;
      run.load(address(spots.x[lane % W], spots.y[lane / W]));
      UNROLL
      for (int i = 0; i < Run * C; ++i)
        pixels[i % C][lane + i / C] = run.get(i / C * PerPixel + First + i % C);
    }
    return pixels;
  }
  [[nodiscard]] PIXEL_FN auto read(const auto& spots) const { return unpack<0, channels>(spots); }
  [[nodiscard]] PIXEL_FN auto alpha(const auto& spots) const { return unpack<channels, 1>(spots); }

  template <int W, int H, int C>
  [[nodiscard]] PIXEL_FN static auto pack_row(int row, const Pixels<W, H, C>& colour,
                                              const Pixels<W, H, 1>& alpha) {
    Samples<Sample, W * PerPixel> run;
    UNROLL
    for (int i = 0; i < W * PerPixel; ++i) {
      const int lane = row * W + i / PerPixel;
      run.set(i, i % PerPixel < channels ? colour[i % PerPixel % C][lane] : alpha[0][lane]);
    }
    return run;
  }

  template <int W, int H, int C>
  PIXEL_FN void write(const Patch<W, H>& patch, const Pixels<W, H, C>& colour,
                      const Pixels<W, H, 1>& alpha = Pixels<W, H, 1>{} + 1.0F) const {
    UNROLL
    for (int row = 0; row < H; ++row) {
      const auto run = pack_row<W, H>(row, colour, alpha);
      const int y = patch.image_y() + row;
      if (row == 0 || y < patch.frame.image.height) run.store(address(patch.image_x(), y));
    }
  }
};

// The alpha of packed pixels, as an image of its own.
template <class Image>
struct AlphaOf : Buffer {
  static constexpr int channels = 1;

  [[nodiscard]] PIXEL_FN auto read(const auto& spots) const { return Image{*this}.alpha(spots); }
};

// One plane for each channel.
template <int C, class Sample = float>
struct Planes : Buffer {
  static constexpr int channels = C;

  [[nodiscard]] PIXEL_FN Packed<Sample, 1> plane(int c) const {
    return {{data + c * plane_bytes, 0, row_bytes}};
  }

  template <int W, int H, int Run>
  [[nodiscard]] PIXEL_FN Pixels<W, H, C> read(const Spots<W, H, Run>& spots) const {
    Pixels<W, H, C> pixels;
    UNROLL
    for (int c = 0; c < C; ++c) pixels[c] = plane(c).read(spots)[0];
    return pixels;
  }

  template <int W, int H>
  PIXEL_FN void write(const Patch<W, H>& patch, const Pixels<W, H, C>& pixels) const {
    UNROLL
    for (int c = 0; c < C; ++c) plane(c).write(patch, grey(pixels[c]));
  }
};

PIXEL_FN auto read_pixel(const auto& image, int x, int y) {
  return lane_of(image.read(Spots<1, 1, 1>{{x}, {y}}), 0);
}

// The display texture or, when there is no surface, floats. So the kernel whose floats are compared for the
// verdict is the very one that draws.
template <int PerPixel>
struct Screen {
  Packed<float, PerPixel> floats;
  unsigned long long surface;

  template <int W, int H, int C>
  PIXEL_FN void write(const Patch<W, H>& patch, const Pixels<W, H, C>& colour,
                      const Pixels<W, H, 1>& alpha = Pixels<W, H, 1>{} + 1.0F) const {
    if (surface == 0) return floats.write(patch, colour, alpha);
    const int x_bytes = patch.image_x() * 4;
    UNROLL
    for (int row = 0; row < H; ++row) {
      const auto run = Packed<u8, 4>::pack_row<W, H>(row, colour, alpha);
      const int y = patch.image_y() + row;
      if constexpr (W == 4) {
        if (patch.image_x() + W <= patch.frame.image.width) {
          if (y < patch.frame.image.height) surf2Dwrite(run.four_words(0), surface, x_bytes, y);
          continue;
        }
      }
      UNROLL
      for (int i = 0; i < W; ++i) {
        if (patch.image_x() + i < patch.frame.image.width && y < patch.frame.image.height) {
          surf2Dwrite(run.word[i], surface, x_bytes + 4 * i, y);
        }
      }
    }
  }
};

}  // namespace kernels
