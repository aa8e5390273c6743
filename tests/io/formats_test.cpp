// Each format's corners, on small files that the tests write themselves.
#include <gtest/gtest.h>
#include <zlib.h>

#include <array>
#include <cstdio>

// It uses FILE without including <cstdio>.
#include <jpeglib.h>

#include "core/dice.hpp"
#include "core/difference.hpp"
#include "io/image_file.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace fuselab::testing {
namespace {

using namespace std::string_literals;
using Samples = std::vector<float>;

Image noise_image(const ImageInfo& info) {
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
void expect_samples(const Image& image, const Samples& expected, float maximum, float tolerance = 1e-3F) {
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
  [[nodiscard]] Image load(std::string_view bytes) const {
    return load_image(folder.with_file("image", bytes));
  }
  [[nodiscard]] std::string refusal(std::string_view bytes, std::string_view name = "image") const {
    return error_of([&] { load_image(folder.with_file(name, bytes)); });
  }
  [[nodiscard]] std::string saved(const Image& image, std::string_view name) const {
    save_image(image, folder / name);
    return read_file(folder / name);
  }

  ScratchFolder folder;
};

TEST_F(Formats, PngAndNpyKeepEveryBit) {
  for (const Layout layout : {Layout::grey, Layout::grey_alpha, Layout::rgb, Layout::rgba}) {
    for (const Depth depth : {Depth::u8, Depth::u16, Depth::f32}) {
      const Image image = noise_image({{13, 7}, layout, depth});
      for (const std::string_view name : {"a.npy", "A.PNG"}) {
        if (depth == Depth::f32 && name != "a.npy") continue;
        const Image loaded = load(saved(image, name));
        ASSERT_EQ(loaded.info(), image.info());
        EXPECT_TRUE(difference(loaded, image).identical()) << name;
        if (layout == Layout::rgb) {
          EXPECT_EQ(loaded.at(12, 6, 3), 1);
        }
      }
    }
  }
}

TEST_F(Formats, JpegIsCloseAndDropsAlpha) {
  for (const Layout layout : {Layout::grey_alpha, Layout::rgba}) {
    const Image image = noise_image({{130, 70}, layout, Depth::u8});
    const Image loaded = load(saved(image, "a.jpeg"));
    ASSERT_EQ(loaded.info().layout, layout_of(image.info().colour_channels(), false));
    for (int x = 0; x < 130; ++x) EXPECT_NEAR(loaded.at(x, 69, 0), image.at(x, 69, 0), 0.08);
  }
}

TEST_F(Formats, TheExtensionPicksTheDepthAndTheLimits) {
  EXPECT_EQ(output_depth("a.png", Depth::u8), Depth::u8);
  EXPECT_EQ(output_depth("a.png", Depth::f32), Depth::u16);
  EXPECT_EQ(output_depth("a.JPG", Depth::u16), Depth::u8);
  EXPECT_EQ(output_depth("a.npy", Depth::u8), Depth::f32);
  EXPECT_EQ(output_depth("a.png", Depth::u8, Depth::u16), Depth::u16);
  EXPECT_TRUE(
      mentions(error_of([] { output_depth("a.jpg", Depth::u8, Depth::u16); }), {"a.jpg", "8 bits", ".png"}));
  EXPECT_TRUE(mentions(error_of([] { output_depth("a.gif", Depth::u8); }), {"a.gif", ".png"}));
  EXPECT_TRUE(mentions(error_of([] { check_output_size("a.jpg", {65501, 1}); }), {"65500"}));
}

// A 3x2 grid of flat 8x8 blocks, which JPEG keeps exactly: 0, 40, 80 above 120, 160, 200.
Image numbered_blocks() {
  Image image({{24, 16}, Layout::grey, Depth::u8});
  for (int y = 0; y < 16; ++y) {
    for (int x = 0; x < 24; ++x) image.row<uint8_t>(y)[x] = 40 * (y / 8 * 3 + x / 8);
  }
  return image;
}

TEST_F(Formats, EveryExifOrientationComesOutUprightAndIsNotAppliedTwice) {
  const std::array<std::string_view, 8> expected{"012345", "210543", "543210", "345012",
                                                 "031425", "304152", "524130", "251403"};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif = orientation % 2 == 0
                                 ? "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"s + orientation + '\0'
                                 : "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + orientation;
    const std::string file = saved(numbered_blocks(), "a.jpg")
                                 .insert(2,
                                         "\xFF\xE1\0\x1C"
                                         "Exif\0\0"s +
                                             exif);
    const Image upright = load(saved(load(file), "b.jpg"));
    ASSERT_EQ(upright.size().width, orientation < 5 ? 24 : 16);
    std::string blocks;
    for (int y = 4; y < upright.size().height; y += 8) {
      for (int x = 4; x < upright.size().width; x += 8)
        blocks += std::to_string((upright.row<uint8_t>(y)[x] + 20) / 40);
    }
    EXPECT_EQ(blocks, expected[orientation - 1]) << "orientation " << int{orientation};
  }
}

// A JPEG of one pixel, in forms that Fuselab does not write.
template <class Sample>
std::string one_pixel_jpeg(std::vector<Sample> pixel, J_COLOR_SPACE space, bool arithmetic) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  std::string file(4096, '\0');
  auto* buffer = reinterpret_cast<unsigned char*>(file.data());
  unsigned long length = file.size();
  jpeg_mem_dest(&jpeg, &buffer, &length);
  jpeg.image_width = jpeg.image_height = 1;
  jpeg.input_components = static_cast<int>(pixel.size());
  jpeg.in_color_space = space;
  jpeg.data_precision = sizeof(Sample) == 1 ? 8 : 12;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  jpeg.arith_code = arithmetic ? TRUE : FALSE;
  jpeg_start_compress(&jpeg, TRUE);
  Sample* row = pixel.data();
  if constexpr (sizeof(Sample) == 1) {
    jpeg_write_scanlines(&jpeg, &row, 1);
  } else {
    jpeg12_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return file.substr(0, length);
}

TEST_F(Formats, JpegMayBeArithmeticTwelveBitOrCmyk) {
  expect_samples(load(one_pixel_jpeg<JSAMPLE>({77}, JCS_GRAYSCALE, true)), {77}, 255);
  expect_samples(load(one_pixel_jpeg<J12SAMPLE>({3000, 2001, 100}, JCS_RGB, false)), {3000, 2001, 100}, 4095,
                 2);
  expect_samples(load(one_pixel_jpeg<JSAMPLE>({255, 100, 0, 51}, JCS_CMYK, false)), {51, 20, 0}, 255);
}

TEST_F(Formats, PnmIsTheStoredValuesOverTheMaximum) {
  expect_samples(load("P5 2 1 65535\n\x01\x02\xFF\x00"s), {258, 65280}, 65535, 0.01F);
  expect_samples(load("P6\n# a scan\n1 1\n1023\n\x03\xFF\x00\x01\x02\x00"s), {1023, 1, 512}, 1023);
  expect_samples(load("P2\r\n2 1\r\n4095\r\n4095 # white\r\n7"), {4095, 7}, 4095);
  expect_samples(load("P3 1 1 15 15 1 0"), {15, 1, 0}, 15);
  expect_samples(load("P1 3 1\n10 1"), {0, 1, 0}, 1);
  expect_samples(load("P4 2 2\n\x80\x40"), {0, 1, 1, 0}, 1);
  expect_samples(load("P5 2 1 255\n\n "), {10, 32}, 255);
  expect_samples(load("P5 2 1 255\r\n\n "), {10, 32}, 255);
  EXPECT_TRUE(mentions(refusal("P2 1 1 9 10"), {"outside 0 to 9"}));
  EXPECT_TRUE(mentions(refusal("P2 1 1 0 0"), {"maximum"}));
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                const char* fortran = "False") {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\x01\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST_F(Formats, NpyMayHaveAnyOrderOfBytesAndAxes) {
  expect_samples(load(npy("|u1", "(2, 3)", "\1\2\3\4\5\6", "True")), {1, 3, 5, 2, 4, 6}, 255);
  expect_samples(load(npy("|u1", "(1, 2, 3)", "\1\2\3\4\5\6", "True")), {1, 3, 5, 2, 4, 6}, 255);
  expect_samples(load(npy(">u2", "(1, 1, 1)", "\1\2")), {258}, 65535);
  expect_samples(load(npy("<f2", "(1, 1)", "\0\xC1"s)), {-2.5}, 1);
  expect_samples(load(npy(">f8", "(1, 1)", "\x40\x04\0\0\0\0\0\0"s)), {2.5}, 1);
  EXPECT_TRUE(mentions(refusal(npy("<i8", "(1, 1)", "12345678")), {"'i8'", "float32"}));
  EXPECT_TRUE(mentions(refusal(npy("|u1", "(3, 4, 5)", "")), {"(3, 4, 5)", "(H, W, C)"}));
  EXPECT_TRUE(mentions(refusal(npy("|u1", "(4,)", "1234")), {"(4)"}));
}

TEST_F(Formats, NpyIsWrittenAsNumpyWritesIt) {
  const std::string file = saved(noise_image({{5, 2}, Layout::rgb, Depth::f32}), "a.npy");
  EXPECT_TRUE(file.starts_with(
      "\x93NUMPY\x01\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 5, 3), }"s));
  EXPECT_EQ(file.size(), 128 + sizeof(float) * 2 * 5 * 3);
}

TEST_F(Formats, RadianceHdrIsLinearAndUnclamped) {
  const Image image = load("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x83");
  EXPECT_TRUE(image.info().linear);
  expect_samples(image, {4, 2, 1}, 1);
}

TEST_F(Formats, GifGivesItsFirstFrame) {
  const std::string file = "GIF89a\1\0\1\0\x80\0\0\x0A\x14\x1E\0\0\0,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0;"s;
  expect_samples(load(file), {10, 20, 30}, 255);
}

TEST_F(Formats, AFileCutShortAnywhereIsRefused) {
  const Image image = noise_image({{9, 9}, Layout::rgb, Depth::u8});
  for (const std::string& file :
       {saved(image, "a.png"), saved(image, "a.jpg"), saved(image, "a.npy"), "P5 2 2 255\nabcd"s}) {
    for (size_t length = 10; length < file.size(); length += 1 + (file.size() - length) / 8) {
      EXPECT_TRUE(mentions(refusal(file.substr(0, length), "cut.png"), {"cut.png", "cut short"})) << length;
    }
  }
}

TEST_F(Formats, AWrongPngChecksumIsRefused) {
  std::string file = saved(numbered_blocks(), "a.png");
  file[file.find("IEND") - 5] ^= 1;
  EXPECT_TRUE(mentions(refusal(file), {"damaged", "CRC"}));
}

TEST_F(Formats, AHeaderThatClaimsAHugeImageIsRefused) {
  std::string png = saved(numbered_blocks(), "a.png");
  png.replace(16, 8, "\0\0\x9C\x40\0\0\x9C\x40"s);  // 40000x40000
  const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(&png[12]), 17);
  for (int i = 0; i < 4; ++i) png[29 + i] = static_cast<char>(checksum >> (24 - 8 * i));
  EXPECT_TRUE(mentions(refusal(png), {"cut short"}));

  std::string jpeg = saved(numbered_blocks(), "a.jpg");
  EXPECT_TRUE(
      mentions(refusal(jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\x9C\x40\x9C\x40")), {"cut short"}));
  EXPECT_TRUE(mentions(refusal("GIF89a\x80\x3E\x80\x3E\0\0\0;"s), {"cut short"}));  // 16000x16000
  EXPECT_TRUE(mentions(refusal("P6 40000 40000 65535\n"), {"cut short"}));
  EXPECT_TRUE(mentions(refusal("P6 2000000 2000000 255\n"), {"too large"}));
  EXPECT_TRUE(mentions(refusal(npy("<f4", "(9999999999, 9999999999)", "")), {"too large"}));
}

TEST_F(Formats, OthersAreRefusedByName) {
  EXPECT_TRUE(mentions(refusal("\0\0\0\x18"
                               "ftypheic"s,
                               "a.jpg"),
                       {"a.jpg", "HEIC", "convert it to PNG"}));
  EXPECT_TRUE(mentions(refusal("\0\0\0\x18"
                               "ftypavif"s),
                       {"AVIF"}));
  EXPECT_TRUE(mentions(refusal("<?xml version='1.0'?>\n<svg/>"), {"SVG"}));
  EXPECT_TRUE(mentions(refusal("MM\0*\0\0\0\x08"s, "DSC.NEF"), {"camera raw"}));
  EXPECT_TRUE(mentions(refusal("MM\0*\0\0\0\x08"s), {"TIFF"}));
  EXPECT_TRUE(mentions(refusal("RIFF\0\0\0\0WEBP"s), {"WebP"}));
  EXPECT_TRUE(mentions(refusal("v/1\x01"), {"OpenEXR"}));
  EXPECT_TRUE(mentions(refusal("Dear reader, this is a letter."), {"no image"}));
  EXPECT_TRUE(mentions(refusal(""), {"empty"}));
}

}  // namespace
}  // namespace fuselab::testing
