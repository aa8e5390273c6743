// Compares results, and words the mismatches.
#include "engine/verify/verify_compare.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/error.hpp"
#include "core/text.hpp"

namespace fuselab {
namespace {

int channels_of(const Image& image) {
  return image.info().colour_channels() + (image.info().has_alpha() ? 1 : 0);
}

// Throws if more than `allowed_share` of the samples fail agrees(found, expected_at(x, y, channel)).
void require_samples(const Image& image, auto expected_at, auto agrees, double allowed_share,
                     const std::string& what) {
  int64_t wrong = 0;
  std::string first;
  for (int y = 0; y < image.size().height; ++y) {
    for (int x = 0; x < image.size().width; ++x) {
      for (int channel = 0; channel < channels_of(image); ++channel) {
        const float found = image.at(x, y, channel);
        const float expected = expected_at(x, y, channel);
        if (agrees(found, expected) || wrong++ > 0) continue;
        first = "(" + std::to_string(x) + ", " + std::to_string(y) + "), channel " + std::to_string(channel) +
                ", is " + format_fixed(found, 7) + " for " + format_fixed(expected, 7);
      }
    }
  }
  const int64_t samples = image.size().area() * channels_of(image);
  if (static_cast<double>(wrong) > allowed_share * static_cast<double>(samples)) {
    throw Error(std::to_string(wrong) + " of " + counted(samples, "sample") + " " + what +
                "; the first, at " + first);
  }
}

}  // namespace

void require_identical(const Difference& difference, const char* what) {
  if (difference.identical()) return;
  throw Error(std::string(what) + " differ in " + counted(difference.differing_pixels, "pixel") +
              ", by up to " + format_number(difference.max_abs));
}

void require_close(const Image& result, const Image& reference, const FilterSpec& filter) {
  if (result.info() != reference.info()) throw Error("the result's size or format is not the CPU's");
  const auto reference_at = [&](int x, int y, int channel) { return reference.at(x, y, channel); };
  // The inputs are finite, so a NaN or an infinity is wrong even where both back ends give it.
  const auto is_close = [&](float found, float expected) {
    return std::isfinite(expected) &&
           std::abs(found - expected) <= filter.tolerance * std::max(1.0F, std::abs(expected));
  };
  require_samples(result, reference_at, is_close, filter.outlier_share,
                  "are further than " + format_fixed(filter.tolerance, 7) + " from the CPU's");
}

void require_rounded(const Image& packed, const Image& exact) {
  if (packed.size() != exact.size()) throw Error("the integer result's size is not the float result's");
  const int colours = exact.info().colour_channels();
  const auto clamped_at = [&](int x, int y, int channel) {
    const bool is_alpha = channel == packed.info().colour_channels();
    if (is_alpha && !exact.info().has_alpha()) return 1.0F;
    const float value = exact.at(x, y, is_alpha ? colours : std::min(channel, colours - 1));
    return std::fmin(std::fmax(value, 0.0F), 1.0F);  // NaN becomes 0.
  };
  constexpr float float_rounding = 0x1p-22F;
  const float half_step = 0.5F / (packed.info().depth == Depth::u8 ? 255.0F : 65535.0F) + float_rounding;
  const auto is_nearest = [&](float found, float expected) {
    return std::abs(found - expected) <= half_step;
  };
  require_samples(packed, clamped_at, is_nearest, 0, "are not the float result rounded to nearest");
}

}  // namespace fuselab
