// Each format's corners, on small files that the tests write themselves.
#include <gtest/gtest.h>
#include <zlib.h>

#include <array>
#include <cstdio>

// It uses FILE without including <cstdio>.
#include <jpeglib.h>

#include "formats.hpp"

namespace fuselab::testing {
namespace {

TEST_F(Formats, LosslessOnesKeepEveryBit) {
  for (const Layout layout : {Layout::grey, Layout::grey_alpha, Layout::rgb, Layout::rgba}) {
    for (const Depth depth : {Depth::u8, Depth::u16, Depth::f32}) {
      const Image image = noise_image({{13, 7}, layout, depth});
      for (const std::string_view name : {"a.npy", "A.PNG", "照片 é.tif", "a.pnm", "a.pfm", "a.webp"}) {
        if (!holds_depth(name, depth) || !output_warning(name, image.info()).empty()) continue;
        if (name == "a.webp" && image.info().colour_channels() == 1) continue;
        const Image loaded = load(saved(image, name, {.quality = 100}));
        ASSERT_EQ(loaded.info(), image.info()) << name;
        EXPECT_EQ(std::memcmp(loaded.data(), image.data(), image.info().bytes()), 0) << name;
      }
    }
  }
}

TEST_F(Formats, TheContentDecidesWhateverTheName) {
  for (const std::string_view name : {"PHOTO.JPG", "a b é 照片.tiff", "raw.nef"}) {
    EXPECT_TRUE(
        difference(load_image(folder.with_file(name, saved(numbered_blocks(), "a.png"))), numbered_blocks())
            .identical());
  }
}

TEST_F(Formats, EightBitsHaveNoHiddenGamma) {
  const std::string tga = "\0\0\3\0\0\0\0\0\0\0\0\0\1\0\1\0\x08\0\x80"s;
  expect_samples(load(tga), {128}, 255);
  expect_samples(load(saved(load(tga), "a.tif")), {128}, 255);
}

TEST_F(Formats, GreyIsSpreadWhereAFormatHasOnlyColour) {
  const Image grey = load("P2 2 1 255 10 20");
  EXPECT_EQ(saved(grey, "a.ppm"), "P6\n2 1\n255\n\x0A\x0A\x0A\x14\x14\x14");
  expect_samples(load(saved(grey, "a.webp", {.quality = 100})), {10, 10, 10, 20, 20, 20}, 255);
  EXPECT_TRUE(mentions(output_warning("a.pgm", {{1, 1}, Layout::rgba}), {"a.pgm", "alpha", "luma"}));
  EXPECT_EQ(output_warning("a.webp", {{1, 1}, Layout::rgba}), "");
}

TEST_F(Formats, QualityTradesSizeForError) {
  const Image image = noise_image({{64, 64}, Layout::grey, Depth::u8});
  for (const std::string_view name : {"a.jpg", "a.webp"}) {
    const std::string rough = saved(image, name, {.quality = 20});
    const std::string fine = saved(image, name);
    EXPECT_LT(rough.size(), fine.size() * 3 / 4);
    const auto error_in = [&](const Image& loaded) {
      double sum = 0;
      for (int x = 0; x < 64; ++x) sum += std::abs(loaded.at(x, 9, 0) - image.at(x, 9, 0));
      return sum;
    };
    EXPECT_GT(error_in(load(rough)), 2 * error_in(load(fine)));
  }
}

TEST_F(Formats, ExrHoldsLinearLightWithStraightAlphaOutside) {
  for (const Layout layout : {Layout::grey, Layout::grey_alpha, Layout::rgb, Layout::rgba}) {
    const Image image = noise_image({{5, 300}, layout, Depth::f32, true});
    const Image loaded = load(saved(image, "a.exr"));
    ASSERT_EQ(loaded.info(), image.info());
    for (int y = 0; y < 300; ++y) {
      if (image.info().has_alpha() && image.at(4, y, image.info().samples() - 1) <= 0) continue;
      EXPECT_NEAR(loaded.at(4, y, 0), image.at(4, y, 0), 1e-6);
    }
  }
  expect_samples(load(saved(load("P2 1 1 1000 500"), "a.exr")), {0.21404F}, 1, 1e-5F);
}

TEST_F(Formats, AFloatTiffRemembersThatItIsLinear) {
  for (const Layout layout : {Layout::grey, Layout::rgba}) {
    const Image image = noise_image({{4, 3}, layout, Depth::f32, true});
    const Image loaded = load(saved(image, "a.tif"));
    ASSERT_EQ(loaded.info(), image.info());
    EXPECT_TRUE(difference(loaded, image).identical());
  }
}

TEST_F(Formats, PfmStartsAtTheBottomInEitherByteOrder) {
  expect_samples(load("Pf\n1 2\n-1.0\n\0\0\x20\x40\0\0\x80\xBF"s), {-1, 2.5}, 1);
  expect_samples(load("Pf 1 2 1,000\n\x40\x20\0\0\xBF\x80\0\0"s), {-1, 2.5}, 1);
  EXPECT_TRUE(mentions(refusal("Pf 1 1 0\n1234"), {"scale"}));
}

TEST_F(Formats, BmpMayHaveRunsOrSixteenBits) {
  const auto bmp = [](char bits, char compression, const std::string& table, const std::string& pixels) {
    std::string file = "BM" + std::string(52, '\0');
    for (const auto& [at, value] : {std::pair(10, static_cast<char>(54 + table.size())),
                                    {14, 40},
                                    {18, 2},
                                    {22, 1},
                                    {26, 1},
                                    {28, bits},
                                    {30, compression}}) {
      file[at] = value;
    }
    return file + table + pixels;
  };
  expect_samples(load(bmp(8, 1, "\0\0\0\0\3\2\1\0"s, "\2\1\0\1"s)), {1, 2, 3, 1, 2, 3}, 255);
  expect_samples(load(bmp(16, 3, "\0\xF8\0\0\xE0\7\0\0\x1F\0\0\0"s, "\0\xF8\xFF\x07"s)), {1, 0, 0, 0, 1, 1},
                 1);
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
  EXPECT_TRUE(mentions(error_of([] { check_output_size("a.webp", {1, 16384}); }), {"WebP", "16383"}));
  EXPECT_EQ(output_depth("a.tiff", Depth::f32), Depth::f32);
  EXPECT_EQ(output_depth("a.exr", Depth::u8), Depth::f32);
  EXPECT_TRUE(mentions(error_of([] { output_depth("a.exr", Depth::u8, Depth::u8); }), {"32 bits"}));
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
  EXPECT_TRUE(facts(file).notes.empty());
  const std::string film = file.substr(0, file.size() - 1) + file.substr(file.find(','));
  expect_samples(load(film), {10, 20, 30}, 255);
  EXPECT_TRUE(mentions(joined(facts(film).notes), {"image", "more frames"}));
  EXPECT_TRUE(mentions(joined(facts("P5 1 1 255\naP5 1 1 255\nb").notes), {"more frames"}));
}

TEST_F(Formats, AFileCutShortAnywhereIsRefused) {
  const Image image = noise_image({{9, 9}, Layout::rgb, Depth::u8});
  for (const std::string& file :
       {saved(image, "a.png"), saved(image, "a.jpg"), saved(image, "a.npy"), saved(image, "a.webp"),
        saved(image, "a.tif"), saved(noise_image({{9, 9}, Layout::rgb, Depth::f32}), "a.exr"),
        "P5 2 2 255\nabcd"s}) {
    for (size_t length = 12; length < file.size(); length += 1 + (file.size() - length) / 8) {
      EXPECT_TRUE(mentions(refusal(file.substr(0, length), "cut.png"), {"cut.png", "cut short"})) << length;
    }
  }
}

TEST_F(Formats, AWrongPngChecksumIsRefused) {
  std::string file = saved(numbered_blocks(), "a.png");
  file[file.find("IEND") - 5] ^= 1;
  EXPECT_TRUE(mentions(refusal(file), {"damaged", "CRC"}));
}

TEST_F(Formats, AHeaderThatClaimsAHugeImageIsRefusedBeforeAnyPixelIsRead) {
  const auto refusal = [&](std::string_view bytes) {
    return error_of([&] { const ImageReader reader(folder.with_file("image", bytes)); });
  };
  std::string png = saved(numbered_blocks(), "a.png");
  png.replace(16, 8, "\0\0\x9C\x40\0\0\x9C\x40"s);  // 40000x40000
  const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(&png[12]), 17);
  for (int i = 0; i < 4; ++i) png[29 + i] = static_cast<char>(checksum >> (24 - 8 * i));
  EXPECT_TRUE(mentions(refusal(png), {"cut short"}));

  std::string jpeg = saved(numbered_blocks(), "a.jpg");
  EXPECT_TRUE(
      mentions(refusal(jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\x9C\x40\x9C\x40")), {"cut short"}));
  EXPECT_TRUE(mentions(refusal("GIF89a\x80\x3E\x80\x3E\0\0\0;"s), {"cut short"}));  // 16000x16000
  EXPECT_TRUE(
      mentions(refusal(jpeg.replace(jpeg.find("\xFF\xC0") + 1, 1, "\xC9")), {"cut short"}));  // Arithmetic.

  std::string tiff = saved(numbered_blocks(), "a.tif");
  for (const std::string& entry : {"\0\1\3\0\1\0\0\0"s, "\1\1\3\0\1\0\0\0"s, "\x16\1\3\0\1\0\0\0"s}) {
    tiff.replace(tiff.rfind(entry) + 8, 2, "\x40\x9C");
  }
  EXPECT_TRUE(mentions(refusal(tiff), {"cut short"}));

  std::string exr = saved(noise_image({{2, 2}, Layout::rgb, Depth::f32}), "a.exr");
  exr.replace(exr.find("dataWindow\0box2i"s) + 29, 8, "\x40\x9C\0\0\x40\x9C\0\0"s);
  EXPECT_TRUE(mentions(refusal(exr), {"cut short"}));

  EXPECT_TRUE(mentions(refusal("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9000 +X 9000\n"), {"cut short"}));
  EXPECT_TRUE(mentions(refusal("PF 40000 40000 -1\n"), {"cut short"}));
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
  EXPECT_TRUE(mentions(refusal("Dear reader, this is a letter."), {"no image"}));
  EXPECT_TRUE(mentions(refusal(""), {"empty"}));
}

}  // namespace
}  // namespace fuselab::testing
