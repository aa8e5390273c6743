// What the tests of image files share.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "core/dice.hpp"
#include "core/difference.hpp"
#include "core/text.hpp"
#include "io/image_file.hpp"
#include "io/image_rows.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace fuselab::testing {

using namespace std::string_literals;
using Samples = std::vector<float>;

inline Image noise_image(const ImageInfo& info) {
  Image image(info);
  Dice dice(1);
  for (int y = 0; y < info.size.height; ++y) {
    for (int x = 0; x < info.size.width; ++x) {
      for (int s = 0; s < info.samples(); ++s) {
        image.set(x, y, s, s == 3 && !info.has_alpha() ? 1 : static_cast<float>(dice.real(-0.1, 1.1)));
      }
    }
  }
  return image;
}

// In reading order, multiplied by `maximum`.
inline void expect_samples(const Image& image, const Samples& expected, float maximum,
                           float tolerance = 1e-3F) {
  const int channels = image.info().colour_channels() + (image.info().has_alpha() ? 1 : 0);
  ASSERT_EQ(image.size().area() * channels, expected.size());
  for (int i = 0; i < std::ssize(expected); ++i) {
    const int pixel = i / channels;
    const float found = image.at(pixel % image.size().width, pixel / image.size().width, i % channels);
    EXPECT_NEAR(found * maximum, expected[i], tolerance) << "sample " << i;
  }
}

class Formats : public ::testing::Test {
 protected:
  [[nodiscard]] Image load(std::string_view bytes, const ReadOptions& options = {}) const {
    return load_image(folder.with_file("image", bytes), options);
  }
  [[nodiscard]] ImageFacts facts(std::string_view bytes) const {
    return load_with_facts(folder.with_file("image", bytes)).facts;
  }
  [[nodiscard]] std::string refusal(std::string_view bytes, std::string_view name = "image") const {
    return error_of([&] { load_image(folder.with_file(name, bytes)); });
  }
  [[nodiscard]] std::string saved(const Image& image, std::string_view name,
                                  const WriteOptions& options = {}) const {
    save_image(image, folder / name, options);
    return read_file(folder / name);
  }

  ScratchFolder folder;
};

// A 3x2 grid of flat 8x8 blocks, which JPEG keeps exactly: 0, 40, 80 above 120, 160, 200.
inline Image numbered_blocks() {
  Image image({{24, 16}, Layout::grey, Depth::u8});
  for (int y = 0; y < 16; ++y) {
    for (int x = 0; x < 24; ++x) image.row<uint8_t>(y)[x] = 40 * (y / 8 * 3 + x / 8);
  }
  return image;
}

}  // namespace fuselab::testing
