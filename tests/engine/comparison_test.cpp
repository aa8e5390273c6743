// The viewer's numbers, the half-pixel warning, and stepping through folders.
#include "engine/comparing/comparison.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "core/error.hpp"
#include "cpu/cpu_backend.hpp"
#include "engine/comparing/alignment.hpp"
#include "engine/comparing/analysis.hpp"
#include "engine/image_folder.hpp"
#include "graph/chain.hpp"
#include "io/image_file.hpp"
#include "support/files.hpp"

namespace fuselab {
namespace {

namespace fs = std::filesystem;

// Its value is 4 x counts.
SharedImage ramp() {
  auto image = std::make_shared<Image>(ImageInfo{.size = {48, 32}, .layout = Layout::grey});
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 48; ++x) image->row<uint8_t>(y)[x] = 4 * x;
  }
  return image;
}

class ComparisonTest : public ::testing::Test {
 protected:
  [[nodiscard]] Candidate chain(const std::string& text) const {
    return {text, parse_chain(text), {image}, "output"};
  }
  PixelsAnswer pixels(const PixelsQuestion& question) { return find_pixels(question, *backend, cache, {}); }
  ScoreAnswer score(const std::string& text, ScoreOptions options = {}) {
    return find_scores({candidate_of_image("ramp", image), chain(text), options}, *backend, cache, {});
  }
  [[nodiscard]] std::string warning(const std::vector<std::string>& chains, bool against_file) const {
    std::vector<Candidate> candidates(chains.size());
    std::ranges::transform(chains, candidates.begin(), [&](const std::string& text) { return chain(text); });
    return alignment_warning(candidates, against_file);
  }

  SharedImage image = ramp();
  std::unique_ptr<Backend> backend = make_cpu_backend();
  ResultCache cache;
};

TEST_F(ComparisonTest, ScoresAreOfWhatAnExportWouldHold) {
  EXPECT_TRUE(std::isinf(score("brightness offset=0.001").scores.value_or(Scores{}).psnr));
  // 0.01 is 2.55 counts, and rounds to 3.
  const Scores quick = score("brightness offset=0.01", {.flip = false}).scores.value_or(Scores{});
  EXPECT_NEAR(quick.psnr, 20 * std::log10(255.0 / 3), 1e-3);
  EXPECT_EQ(quick.flip, 0);
  const double flip =
      score("brightness offset=0.01", {.psnr = false, .ssim = false}).scores.value_or(Scores{}).flip;
  EXPECT_GT(flip, 0);
  EXPECT_EQ(flip, score("brightness offset=0.01").scores.value_or(Scores{}).flip);
}

TEST_F(ComparisonTest, ARegionIsCutBackAndOtherSizesGetASentence) {
  const Scores edge = score("brightness 0", {.region = Rect{47, 0, 90, 90}}).scores.value_or(Scores{});
  EXPECT_NEAR(edge.psnr, 20 * std::log10(255.0 / 188), 1e-3);
  EXPECT_EQ(score("invert", {.region = Rect{50, 0, 60, 9}}).why_not, "The region lies outside the picture.");
  const ScoreAnswer larger = score("resize 2");
  EXPECT_FALSE(larger.scores);
  EXPECT_TRUE(larger.why_not.starts_with("ramp is 48x32 and B is 96x64")) << larger.why_not;
}

TEST_F(ComparisonTest, PixelsAreUnclampedAndAPatchHasThoseOfTheWhole) {
  Candidate bright = chain("gaussian | brightness 3");
  bright.graph.space = Space::linear;
  const PixelsAnswer answer = pixels({{bright, bright}, {Rect{40, 8, 48, 16}, {}}});
  EXPECT_GT(*answer.pictures.b.at(44, 9), 1.1F);
  EXPECT_EQ(*answer.pictures.a.at(44, 9), *answer.pictures.b.at(44, 9));
  EXPECT_FALSE(answer.pictures.a.holds(39, 9));
}

TEST_F(ComparisonTest, TheMapIsBLessAAndAnUnchangedSideIsKept) {
  const PixelsAnswer first = pixels({{chain("brightness 1"), chain("brightness 0.5")}, {}, "signed"});
  EXPECT_NEAR(*first.map.at(10, 0), -20 / 255.0, 1e-6);
  EXPECT_NEAR(first.largest, 94 / 255.0, 1e-6);

  const PixelsAnswer next = pixels({{chain("brightness 1"), chain("resize 2")}, {}, "signed"});
  EXPECT_EQ(next.pictures.a.image, first.pictures.a.image);
  EXPECT_EQ(next.map.image, nullptr);
  EXPECT_TRUE(next.map_error.starts_with("A is 48x32 and B is 96x64")) << next.map_error;
}

TEST_F(ComparisonTest, AnalysisCoversTheSamePartOfBothSizes) {
  const PixelsAnswer answer = pixels({{chain("resize 2 method=nearest"), chain("brightness 1")}});
  const Analysis analysis = analyse({answer.pictures, Rect{10, 0, 13, 4}});
  for (const Pane pane : both_panes) {
    EXPECT_NEAR(255 * analysis.moments[pane].at(0).mean, 44, 1e-4);
    EXPECT_NEAR(255 * analysis.moments[pane].at(0).deviation, std::sqrt(32.0 / 3), 1e-4);
    ASSERT_EQ(analysis.shares[pane].size(), 256);
    for (const int count : {40, 44, 48}) EXPECT_DOUBLE_EQ(analysis.shares[pane][count], 1.0 / 3);
  }
  EXPECT_FLOAT_EQ(255 * profile_of(answer.pictures.b, {5, 3, 9, 4}, ShownChannel::all).at(2), 28);
}

TEST_F(ComparisonTest, AnalysisLeavesOutWhatIsNotFinite) {
  auto floats = std::make_shared<Image>(ImageInfo{{4, 1}, Layout::grey, Depth::f32});
  std::ranges::copy(std::array{-2.0F, std::nanf(""), 3e38F, HUGE_VALF}, floats->row<float>(0));
  const FloatPicture picture{floats, whole({4, 1}), counts_at(Depth::f32)};
  const Analysis analysis = analyse({{{}, picture}});
  EXPECT_EQ(analysis.moments.b.at(0).skipped, 2);
  EXPECT_EQ(analysis.shares.b.front(), 0.5);
  EXPECT_EQ(analysis.shares.b.back(), 0.5);
  EXPECT_TRUE(std::isnan(analyse({{{}, picture}, Rect{1, 0, 2, 1}}).moments.b.at(0).mean));
}

// A ramp shows a shift as an offset, so the graph's word can be checked against the pixels.
TEST_F(ComparisonTest, TheShiftIsThatOfThePixels) {
  for (const char* text : {"resize 2", "upscale2x", "resize width=144 align=origin", "resize 0.5 | upscale2x",
                           "resize 0.5 align=origin | upscale2x", "resize 0.25 align=origin | resize 4"}) {
    const Alignment alignment = alignment_of(chain(text));
    const int x = static_cast<int>(24 * alignment.scale);
    const double centred = (x + 0.5) / alignment.scale - 0.5;
    const double found = *pixels({{{}, chain(text)}}).pictures.b.at(x, 16) * 255 / 4;
    EXPECT_NEAR((found - centred) * alignment.scale, alignment.shift, 0.02) << text;
  }
}

TEST_F(ComparisonTest, OnlyMixedAlignmentsAreWarnedOf) {
  const auto says = [](const std::string& text, const char* words) {
    return text.find(words) != std::string::npos;
  };
  EXPECT_PRED2(says, warning({"resize 2", "upscale2x"}, false),
               "'upscale2x' is origin-aligned and 'resize 2'");
  EXPECT_PRED2(says, warning({"resize 0.5 | upscale2x"}, true), "half a pixel off the original");
  EXPECT_PRED2(says, warning({"upscale2x"}, true), "If the two image files are centre-aligned");
  EXPECT_PRED2(says, score("resize 0.5 align=origin | resize 2").warning, "shrunk with one alignment");
  EXPECT_EQ(warning({"resize 2 align=origin", "upscale2x"}, false), "");
  EXPECT_EQ(warning({"resize 0.5 align=origin | upscale2x", "resize 0.5 | resize 2"}, true), "");
  EXPECT_EQ(warning({"resize 2", "resize 2 method=lanczos"}, true), "");
}

TEST_F(ComparisonTest, AnImageThatIsHeldAsFloatsCountsAsItsFileDoes) {
  const testing::ScratchFolder folder;
  image = load_shared(folder.with_file("ten bits.pgm", "P2 2 1 1023 1023 1023"));
  ASSERT_EQ(image->info().depth, Depth::f32);
  EXPECT_EQ(pixels({{std::nullopt, chain("invert")}}).pictures.b.counts, (FileCounts{Depth::u16, 1023}));
  EXPECT_TRUE(std::isinf(score("brightness 2").scores.value_or(Scores{}).psnr));
  EXPECT_TRUE(std::isinf(
      ScoredGraph(parse_chain("brightness 2"), {image}, image, "psnr", {}).run(*backend, {}).score));

  image = load_shared(folder.with_file("grey.pgm", "P2 1 1 1000 500"));
  const auto light = std::make_shared<Image>(ImageInfo{{1, 1}, Layout::grey, Depth::f32, true});
  light->set(0, 0, 0, 0.214041F);  // What sRGB encodes as a half.
  EXPECT_GT(score_images(*backend, image, light, {}).psnr, 80);
}

TEST_F(ComparisonTest, ARegionIsCutBackToThePicture) {
  const PerPane<FloatPicture> pictures = pixels({{std::nullopt, chain("invert")}}).pictures;
  EXPECT_EQ(analyse({pictures, Rect{40, 30, 140, 130}}).part, (Rect{40, 30, 48, 32}));
  EXPECT_TRUE(analyse({pictures, Rect{50, 0, 60, 10}}).moments.b.empty());
  EXPECT_TRUE(score("invert", {.region = Rect{40, 30, 140, 130}}).warning.starts_with("Only 8x2"));
}

TEST(ImageFolder, PartnersFollowAPatternOfNames) {
  const testing::ScratchFolder folder;
  const auto next = [&](const char* input, const char* partner, const char* file,
                        const std::string& present) {
    const fs::path wanted = folder.with_file(present, "");
    return partner_as_in({folder / input, folder / partner}, folder / file) == wanted;
  };
  EXPECT_TRUE(next("09_noisy.png", "09_clean.png", "10_noisy.png", "10_clean.png"));
  EXPECT_TRUE(next("noisy1.jpg", "clean1.png", "noisy2.jpg", "clean2.png"));
  EXPECT_TRUE(next("0001x2.png", "0001.png", "0002x2.png", "0002.png"));
  EXPECT_TRUE(next("cat.png", "cat_gt.png", "dog.png", "dog_gt.png"));
  EXPECT_TRUE(next("a_low_1.png", "a_high_1.png", "b_low_2.png", "b_high_2.png"));
  EXPECT_FALSE(next("noisy.png", "clean.png", "noisy_2.png", "clean_2.png"));
  EXPECT_FALSE(next("01_noisy.png", "01_clean.png", "02_blurred.png", "02_clean.png"));
  EXPECT_FALSE(next("01_noisy.png", "01_clean.png", "03_noisy.png", "04_clean.png"));
}

TEST(ImageFolder, StepsGoRoundAndPartnersShareAName) {
  const fs::path folder = ::testing::TempDir() + "fuselab-steps" + std::to_string(getpid());
  fs::create_directories(folder / "clean");
  for (const char* name : {"a.png", "b.JPG", "b.png", "d.png", ".hidden.png", "notes.txt", "clean/b.npy"}) {
    std::ofstream(folder / name) << "";
  }
  EXPECT_EQ(step_in_folder(folder / "a.png", 2).file, folder / "b.png");
  EXPECT_EQ(step_in_folder(folder / "a.png", -1).file, folder / "d.png");
  EXPECT_EQ(step_in_folder(folder / "d.png", 1).index, 0);
  EXPECT_EQ(step_in_folder(folder / "c.png", 1).file, folder / "d.png");
  EXPECT_EQ(step_in_folder(folder / "c.png", -1).file, folder / "b.png");
  EXPECT_EQ(partner_of(folder / "b.png", folder / "clean/a.png"), folder / "clean/b.npy");
  EXPECT_EQ(partner_of(folder / "d.png", folder / "clean/b.npy"), folder / "clean/d.npy");
  fs::remove_all(folder);
  EXPECT_THROW(step_in_folder(folder / "a.png", 1), Error);
}

}  // namespace
}  // namespace fuselab
