// Between interleaved samples and float planes. These are plain loops, shaped so that the compiler vectorises
// them: narrow samples are moved a word at a time, and parted by shifts, which cost less than shuffles.
#pragma once

#include "cpu/simd/block.hpp"

// Promises the compiler that what a loop writes is not what it reads.
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace simd {

using fuselab::cpu::Packed;
using fuselab::cpu::Planes;

template <int Bytes>
constexpr auto unsigned_of_size() {
  if constexpr (Bytes == 1) {
    return std::uint8_t{};
  } else if constexpr (Bytes == 2) {
    return std::uint16_t{};
  } else {
    return std::uint32_t{};
  }
}

template <int SampleBytes, int Samples>
struct Format {
  using Word [[gnu::may_alias]] = decltype(unsigned_of_size<SampleBytes * Samples>());
  static constexpr int samples = Samples;
  static constexpr int colours = Samples == 4 ? 3 : 1;
  static constexpr int samples_in_word = sizeof(Word) / SampleBytes;
  static constexpr ptrdiff_t words = Samples / samples_in_word;
  static constexpr unsigned maximum = 0xffffffff >> (32 - 8 * SampleBytes);

  PIXEL_FN static unsigned shift_of(int sample) { return 8 * SampleBytes * (sample % samples_in_word); }

  PIXEL_FN static float read(const Word* pixel, int sample) {
    const unsigned bits = (unsigned{pixel[sample / samples_in_word]} >> shift_of(sample)) & maximum;
    if constexpr (SampleBytes == 4) {
      return kernels::from_bits(bits);
    } else {
      return static_cast<float>(static_cast<int>(bits)) * (1.0F / maximum);
    }
  }

  PIXEL_FN static unsigned stored_bits(float v) {
    if constexpr (SampleBytes == 4) {
      return kernels::bits_of(v);
    } else {
      // Beside 2^23 a float has room for whole numbers only, so the sum is rounded in its lowest bits.
      const float clamped = kernels::min(kernels::max(v, 0.0F), 1.0F);
      return kernels::bits_of(kernels::fma(clamped, float{maximum}, 0x1p23F)) & maximum;
    }
  }

  PIXEL_FN static void write(Word* pixel, const float (&values)[Samples]) {
    unsigned packed[words] = {};
    for (int s = 0; s < Samples; ++s) packed[s / samples_in_word] |= stored_bits(values[s]) << shift_of(s);
    for (int w = 0; w < words; ++w) pixel[w] = static_cast<Word>(packed[w]);
  }
};

template <int SampleBytes>
void with_samples(int samples, auto use) {
  if (samples == 1) use(Format<SampleBytes, 1>{});
  if (samples == 2) use(Format<SampleBytes, 2>{});
  if (samples == 4) use(Format<SampleBytes, 4>{});
}

void with_format(const auto& packed, auto use) {
  if (packed.sample_bytes == 1) with_samples<1>(packed.samples, use);
  if (packed.sample_bytes == 2) with_samples<2>(packed.samples, use);
  if (packed.sample_bytes == 4) with_samples<4>(packed.samples, use);
}

// A tile's rows are too short for the processor to see the pattern and fetch ahead by itself.
constexpr int rows_fetched_ahead = 2;

PIXEL_FN void prefetch(const std::byte* row, ptrdiff_t bytes) {
  constexpr int cache_line = 64;
  for (ptrdiff_t i = 0; i < bytes; i += cache_line) __builtin_prefetch(row + i);
}

template <class F, int First, int Count>
void unpack_samples(Packed<const std::byte> from, Planes to, int width, int height) {
  for (int y = 0; y < height; ++y) {
    const std::byte* row = from.origin + y * from.row_bytes;
    if (y + rows_fetched_ahead < height) {
      prefetch(row + rows_fetched_ahead * from.row_bytes,
               ptrdiff_t{width} * from.samples * from.sample_bytes);
    }
    const auto* pixels = reinterpret_cast<const typename F::Word*>(row);
    float* out = to.origin + y * to.row_step;
    INDEPENDENT
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < Count; ++c)
        out[c * to.channel_step + x] = F::read(pixels + x * F::words, First + c);
    }
  }
}

template <class F, bool HasAlpha>
void pack_samples(Planes colour, Planes alpha, Packed<std::byte> to, int width, int height) {
  for (int y = 0; y < height; ++y) {
    std::byte* row = to.origin + y * to.row_bytes;
    if (y + rows_fetched_ahead < height) {
      prefetch(row + rows_fetched_ahead * to.row_bytes, ptrdiff_t{width} * to.samples * to.sample_bytes);
    }
    auto* pixels = reinterpret_cast<typename F::Word*>(row);
    const float* in = colour.origin + y * colour.row_step;
    INDEPENDENT
    for (int x = 0; x < width; ++x) {
      float values[F::samples];
      values[F::samples - 1] = HasAlpha ? alpha.origin[y * alpha.row_step + x] : 1;
      for (int c = 0; c < F::colours; ++c) values[c] = in[c * colour.channel_step + x];
      F::write(pixels + x * F::words, values);
    }
  }
}

inline void unpack(Packed<const std::byte> from, bool alpha, Planes to, int width, int height) {
  with_format(from, [&]<class F>(F) {
    (alpha ? unpack_samples<F, F::samples - 1, 1> : unpack_samples<F, 0, F::colours>)(from, to, width,
                                                                                      height);
  });
}

inline void pack(Planes colour, Planes alpha, Packed<std::byte> to, int width, int height) {
  with_format(to, [&]<class F>(F) {
    (alpha.origin != nullptr ? pack_samples<F, true> : pack_samples<F, false>)(colour, alpha, to, width,
                                                                               height);
  });
}

}  // namespace simd

#undef INDEPENDENT
