// The input of main(), and the checksum of a result. The lab uses the very same.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kernels {

// Blocks with hard edges under noise. Alpha, the last of two or four samples, is at least a half.
template <class Sample>
void draw_test_pattern(Sample* samples, int width, int height, int per_pixel, std::uint32_t seed) {
  std::uint32_t state = seed;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int s = 0; s < per_pixel; ++s) {
        state = state * 1664525 + 1013904223;
        const int block = s > 0 && s + 1 == per_pixel ? 2 : (x / (11 + s) + y / (7 + 2 * s)) % 3;
        const int level = block * 80 + static_cast<int>(state >> 16) % 96;
        *samples++ = static_cast<Sample>(sizeof(Sample) == 4 ? level / 256.0
                                                             : level * (sizeof(Sample) == 2 ? 257 : 1));
      }
    }
  }
}

// FNV-1a.
inline std::uint64_t checksum_of(const void* data, std::size_t bytes) {
  std::uint64_t sum = 0xcbf29ce484222325;
  for (std::size_t i = 0; i < bytes; ++i)
    sum = (sum ^ static_cast<const unsigned char*>(data)[i]) * 0x100000001b3;
  return sum;
}

// A result is spot-checked at so many samples, which are spread over all `count` of them.
constexpr int spots = 128;
inline std::size_t spot(int index, std::size_t count) {
  return index * std::uint64_t{0x9e3779b97f4a7c15} % count;
}

}  // namespace kernels
