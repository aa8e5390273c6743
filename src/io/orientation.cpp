// Finds the orientation tag, and turns or mirrors the pixels to match.
#include "io/orientation.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "io/samples.hpp"

namespace fuselab {

int exif_orientation(std::string_view exif) {
  constexpr uint64_t orientation_tag = 0x0112;
  constexpr size_t entry_bytes = 12;
  const std::endian order = exif.starts_with("MM") ? std::endian::big : std::endian::little;
  try {
    const size_t directory = read_integer(exif, 4, 4, order);
    const size_t entries = read_integer(exif, directory, 2, order);
    for (size_t i = 0; i < entries; ++i) {
      const size_t entry = directory + 2 + i * entry_bytes;
      if (read_integer(exif, entry, 2, order) != orientation_tag) continue;
      const bool is_long = read_integer(exif, entry + 2, 2, order) == 4;
      const uint64_t value = read_integer(exif, entry + 8, is_long ? 4 : 2, order);
      return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
    }
  } catch (const Error&) {
    return 1;  // Broken metadata is no reason to refuse sound pixels.
  }
  return 1;
}

Image turned_upright(Image stored, int orientation) {
  if (orientation == 1) return stored;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

  ImageInfo info = stored.info();
  if (transposed) std::swap(info.size.width, info.size.height);
  Image upright(info);
  const size_t pixel_bytes = info.pixel_bytes();

  // Narrow columns keep both images' lines in the cache when transposing.
  constexpr int column_width = 64;
  for (int left = 0; left < info.size.width; left += column_width) {
    for (int y = 0; y < info.size.height; ++y) {
      for (int x = left; x < std::min(left + column_width, info.size.width); ++x) {
        auto [source_x, source_y] = transposed ? std::pair(y, x) : std::pair(x, y);
        if (from_right) source_x = stored.size().width - 1 - source_x;
        if (from_bottom) source_y = stored.size().height - 1 - source_y;
        std::memcpy(upright.row<char>(y) + x * pixel_bytes,
                    stored.row<char>(source_y) + source_x * pixel_bytes, pixel_bytes);
      }
    }
  }
  return upright;
}

}  // namespace fuselab
