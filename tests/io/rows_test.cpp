// Reading and writing row by row, and what is on the disk when a save goes wrong.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "formats.hpp"

namespace fuselab::testing {
namespace {

namespace fs = std::filesystem;
using Rows = Formats;

Image noise_for(std::string_view name, Size size) {
  return noise_image({size, Layout::rgb, holds_depth(name, Depth::u8) ? Depth::u8 : Depth::f32});
}

TEST_F(Rows, BandsGiveTheSameAsWholeImagesInEveryFormat) {
  for (const std::string& extension : writable_extensions()) {
    SCOPED_TRACE(extension);
    const std::string name = "bands" + extension;
    const Image image = noise_for(name, {301, 310});
    const auto in_bands = [&](auto use) {
      for (int y = 0; y < 310; y += 7) use(y * image.info().row_bytes(), std::min(7, 310 - y));
    };
    ImageWriter writer(folder / name, image.info());
    in_bands([&](size_t at, int rows) { writer.write_rows(image.data() + at, rows); });
    EXPECT_FALSE(fs::exists(folder / name));
    writer.finish();
    EXPECT_TRUE(read_file(folder / name) == saved(image, "whole" + extension));

    ImageReader reader(folder / name);
    Image read(reader.info());
    in_bands([&](size_t at, int rows) { reader.read_rows(read.data() + at, rows); });
    EXPECT_TRUE(difference(read, load_image(folder / name)).identical());
    EXPECT_EQ(reader.whole_image_need().reason.empty(), extension != ".webp");
    EXPECT_EQ(writer.whole_image_need().reason.empty(), extension != ".webp");
    EXPECT_TRUE(mentions(error_of([&] { reader.read_rows(read.data(), 1); }), {"more rows"}));
  }
}

TEST_F(Rows, RealFilesSayWhyTheyNeedTheWholeImage) {
  if (!fs::exists(real_images() / "MANIFEST.tsv")) GTEST_SKIP() << "there are no real images";
  for (const auto& [name, why] : {std::pair("jpeg/cat.jpg", "progressive"),
                                  {"exif/Landscape_6.jpg", "turned"},
                                  {"pngsuite/basi2c16.png", "interlaced"},
                                  {"bmp/pal8rle.bmp", "one piece"}}) {
    ImageReader reader(real_images() / name);
    EXPECT_TRUE(mentions(reader.whole_image_need().reason, {why}));
    EXPECT_GE(reader.whole_image_need().bytes, reader.info().bytes());
    Image image(reader.info());
    for (int y = 0; y < image.size().height; ++y) reader.read_rows(image.row<std::byte>(y), 1);
    EXPECT_TRUE(difference(image, load_image(real_images() / name)).identical()) << name;
  }
}

TEST_F(Rows, AGigapixelScanOpensAndGivesItsFirstRow) {
  const std::string path = folder.with_file("scan.pgm", "P5 40000 30000 255\n\x07");
  fs::resize_file(path, 19 + 40000 * 30000);  // The rest is a hole, which takes no room.
  ImageReader reader(path);
  std::vector<std::byte> row(reader.info().row_bytes());
  reader.read_rows(row.data(), 1);
  EXPECT_EQ(reader.info().size, (Size{40000, 30000}));
  EXPECT_EQ(row[0], std::byte{7});
}

TEST_F(Rows, AnUnfinishedImageIsNeverWritten) {
  const Image image = numbered_blocks();
  {
    ImageWriter writer(folder / "a.png", image.info());
    writer.write_rows(image.data(), 3);
    EXPECT_TRUE(mentions(error_of([&] { writer.finish(); }), {"a.png", "fewer rows"}));
  }
  EXPECT_EQ(folder.count_entries(), 0);
}

TEST_F(Rows, AFullDiskLeavesTheOldFileAndNothingElse) {
  for (const std::string& extension : writable_extensions()) {
    const std::string name = "old" + extension;
    const Image image = noise_for(name, {400, 300});
    const size_t length = saved(image, name).size();
    write_file(folder / name, "precious");
    // The disk fills up early, or with the very last byte.
    for (const rlim_t room : {size_t{100}, length - 1}) {
      rlimit usual{};
      getrlimit(RLIMIT_FSIZE, &usual);
      const rlimit tight{room, usual.rlim_max};
      setrlimit(RLIMIT_FSIZE, &tight);
      const std::string error = error_of([&] { save_image(image, folder / name); });
      setrlimit(RLIMIT_FSIZE, &usual);
      EXPECT_TRUE(mentions(error, {"cannot write", name, "too large"}));
      EXPECT_EQ(read_file(folder / name), "precious");
      EXPECT_EQ(folder.count_entries(), 1);
    }
    fs::remove(folder / name);
  }
}

TEST_F(Rows, AKillDuringASaveLeavesTheOldFile) {
  const std::string path = folder.with_file("old.ppm", "precious");
  const Image image = noise_for(path, {600, 400});
  const auto die_halfway = [&] {
    ImageWriter writer(path, image.info());
    writer.write_rows(image.data(), 300);
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_halfway(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(read_file(path), "precious");

  Descriptor nameless;
  nameless.number = ::open((folder / "").c_str(), O_TMPFILE | O_WRONLY, 0600);
  EXPECT_EQ(folder.count_entries(), nameless.number >= 0 ? 1 : 2);
}

TEST_F(Rows, ALinkToAFileThatIsYetToBeStaysALink) {
  fs::create_symlink("real.png", folder / "link.png");
  save_image(numbered_blocks(), folder / "link.png");
  EXPECT_TRUE(fs::is_symlink(folder / "link.png"));
  EXPECT_EQ(load_image(folder / "real.png").size(), numbered_blocks().size());
}

TEST_F(Rows, APipeIsReadAndWrittenAndADeviceIsRefused) {
  const std::string pipe = folder / "pipe.png";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  const std::jthread other_end([&] { save_image(numbered_blocks(), pipe); });
  EXPECT_TRUE(difference(load_image(pipe), numbered_blocks()).identical());
  EXPECT_TRUE(mentions(error_of([] { load_image("/dev/zero"); }), {"device"}));
}

}  // namespace
}  // namespace fuselab::testing
