// Compares two images sample by sample.
#include "core/difference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/error.hpp"
#include "core/text.hpp"

namespace fuselab {
namespace {

bool same_bits(float a, float b) {
  return std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b) || (std::isnan(a) && std::isnan(b));
}

}  // namespace

Difference difference(const Image& a, const Image& b) {
  const ImageInfo& info = a.info();
  if (a.size() != b.size()) {
    throw Error("cannot compare an image of " + format_size(a.size()) + " with one of " +
                format_size(b.size()));
  }
  if (info.layout != b.info().layout) throw Error("cannot compare images whose channels differ");

  const int channels = info.colour_channels() + (info.has_alpha() ? 1 : 0);
  const bool same_depth = info.depth == b.info().depth;
  Difference result;
  for (int y = 0; y < info.size.height; ++y) {
    if (same_depth && std::memcmp(a.row<char>(y), b.row<char>(y), info.row_bytes()) == 0) continue;
    for (int x = 0; x < info.size.width; ++x) {
      bool differs = false;
      for (int channel = 0; channel < channels; ++channel) {
        const float first = a.at(x, y, channel);
        const float second = b.at(x, y, channel);
        if (same_bits(first, second)) continue;
        differs = true;
        const float gap = std::abs(first - second);
        result.max_abs =
            std::isnan(gap) ? std::numeric_limits<float>::infinity() : std::max(result.max_abs, gap);
      }
      result.differing_pixels += differs ? 1 : 0;
    }
  }
  return result;
}

}  // namespace fuselab
