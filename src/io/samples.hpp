// What codecs share: reading integers from a file, and going between its channels and an Image's samples.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include "core/image.hpp"
#include "io/codecs.hpp"

namespace fuselab {

static_assert(std::endian::native == std::endian::little, "the codecs assume a little-endian host");

// An unsigned integer of `length` bytes.
inline uint64_t read_integer(std::string_view file, size_t offset, size_t length, std::endian order) {
  if (offset > file.size() || length > file.size() - offset) throw_cut_short();
  uint64_t value = 0;
  for (size_t i = 0; i < length; ++i) {
    value =
        (value << 8) | static_cast<uint8_t>(file[offset + (order == std::endian::big ? i : length - 1 - i)]);
  }
  return value;
}

// Files count 1 to 4 channels: grey, grey and alpha, colour, colour and alpha.
constexpr Layout layout_for(int channels) { return layout_of(channels < 3 ? 1 : 3, channels % 2 == 0); }
inline int channels_of(const ImageInfo& info) { return info.colour_channels() + (info.has_alpha() ? 1 : 0); }

// Makes an image from sample_at(x, y, channel), which is called in reading order. Its type sets the depth.
template <class SampleAt>
Image make_image(Size size, int channels, SampleAt sample_at, bool linear = false) {
  using Sample = std::invoke_result_t<SampleAt, int, int, int>;
  constexpr bool is_float = std::is_same_v<Sample, float>;
  constexpr Depth integer_depth = sizeof(Sample) == 1 ? Depth::u8 : Depth::u16;
  constexpr Sample opaque = is_float ? Sample{1} : std::numeric_limits<Sample>::max();

  Image image({size, layout_for(channels), is_float ? Depth::f32 : integer_depth, linear});
  for (int y = 0; y < size.height; ++y) {
    auto* out = image.row<Sample>(y);
    for (int x = 0; x < size.width; ++x) {
      for (int channel = 0; channel < channels; ++channel) *out++ = sample_at(x, y, channel);
      if (channels == 3) *out++ = opaque;
    }
  }
  return image;
}

}  // namespace fuselab
