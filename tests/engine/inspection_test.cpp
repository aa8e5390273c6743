// The facts that the inspector derives with no GPU.
#include "engine/inspecting/inspection.hpp"

#include <gtest/gtest.h>

#include "backend/instruments.hpp"
#include "compiler/cards.hpp"
#include "cpu/cpu_backend.hpp"
#include "cuda/dry_run.hpp"
#include "graph/chain.hpp"
#include "support/errors.hpp"

namespace fuselab {
namespace {

class Inspecting : public ::testing::Test {
 protected:
  static Candidate candidate(const std::string& chain, Mode mode = Mode::fused) {
    auto image = std::make_shared<Image>(ImageInfo{.size = {300, 200}, .layout = Layout::grey});
    std::fill_n(image->data(), image->info().bytes(), std::byte{100});
    return {"", parse_chain(chain), {image}, "output", mode};
  }

  Inspection planned(const std::string& chain, Mode mode = Mode::fused) {
    return inspect(*cpu, job_of(candidate(chain, mode)), mode, {.card = "rtx3060", .compile = false});
  }

  static double number(const InspectedKernel& kernel, const char* key) {
    return kernel.fact(key)->values.at(0);
  }

  std::unique_ptr<Backend> cpu = make_cpu_backend();
};

TEST(Occupancy, FollowsEachResourcesGrain) {
  const DeviceProfile& h100 = find_card("H100");
  EXPECT_EQ(block_limits(h100, 256, 32, 0).blocks(), 8);
  EXPECT_EQ(block_limits(h100, 256, 33, 0).by_registers, 6);  // 33 are given as 40.
  // 48 registers would leave room for 42 warps, but each quarter holds only 10.
  EXPECT_EQ(block_limits(h100, 64, 48, 0).by_registers, 20);
  EXPECT_EQ(block_limits(h100, 32, 16, 0).blocks(), h100.blocks_per_multiprocessor);
  EXPECT_EQ(block_limits(h100, 128, 32, 56 * 1024).blocks(), 4);
  EXPECT_EQ(block_limits(h100, 128, 32, 56 * 1024 + 1).blocks(), 3);
  EXPECT_EQ(block_limits(find_card("t4"), 128, 32, 32 * 1024).blocks(), 2);  // It reserves nothing.
  EXPECT_THROW(find_card("voodoo"), Error);
}

TEST_F(Inspecting, FusionSavesBytesAndNoOperations) {
  const std::string chain = "brightness 1.1 | gamma 0.8 | contrast 1.2";
  const Inspection fused = planned(chain), staged = planned(chain, Mode::staged);
  ASSERT_EQ(fused.kernels.size(), 1);
  ASSERT_EQ(staged.kernels.size(), 3);
  EXPECT_EQ(fused.card.name, "NVIDIA GeForce RTX 3060");
  EXPECT_EQ(number(fused.kernels[0], "bytes_per_pixel"), 2);
  EXPECT_EQ(number(staged.kernels[1], "bytes_per_pixel"), 8);
  double operations = 0;
  for (const InspectedKernel& kernel : staged.kernels) operations += number(kernel, "operations_per_pixel");
  EXPECT_GT(operations, 0);
  EXPECT_EQ(number(fused.kernels[0], "operations_per_pixel"), operations);
  EXPECT_EQ(number(fused.kernels[0], "operations_with_aprons"), operations);
  EXPECT_EQ(fused.kernels[0].fact("bound")->text, "memory");
  EXPECT_EQ(fused.kernels[0].fact("registers"), nullptr);
}

TEST_F(Inspecting, ApronsAddUpAndTheGridCoversTheImage) {
  const Inspection inspection = planned("box 2 | sobel");
  ASSERT_EQ(inspection.kernels.size(), 1);
  const InspectedKernel& kernel = inspection.kernels[0];
  EXPECT_EQ(kernel.apron, (Size{3, 3}));
  EXPECT_GT(number(kernel, "operations_with_aprons"), number(kernel, "operations_per_pixel"));
  EXPECT_EQ(kernel.fact("grid")->values, (std::vector<double>{1.0 * divide_up(300, kernel.tile.width),
                                                              1.0 * divide_up(200, kernel.tile.height)}));
  ASSERT_FALSE(kernel.regions.empty());
  EXPECT_EQ(hull(kernel.regions.back(), whole(kernel.tile).grown(1, 1)), kernel.regions.back());
}

TEST_F(Inspecting, APassListsItsOwnKernels) {
  const InspectedKernel pass = planned("equalize").kernels.front();
  ASSERT_GE(pass.functions.size(), 2);
  EXPECT_NE(pass.functions[0].name, pass.functions[1].name);
  EXPECT_GT(number(pass, "threads"), 0);
  EXPECT_EQ(pass.fact("tile"), nullptr);
  EXPECT_EQ(headers_called_by(pass.functions[0].source, false).at(0).path, "passes/histogram/device.hpp");
}

TEST_F(Inspecting, FilterHeadersComeBeforeTools) {
  const std::string source = planned("sobel | gamma 2").kernels.at(0).functions.at(0).source;
  const std::vector<SourceFile> filters = headers_called_by(source, false),
                                all = headers_called_by(source, true);
  ASSERT_EQ(filters.size(), 2);
  EXPECT_EQ(all[0].path, "filters/gamma.hpp");
  EXPECT_TRUE(testing::mentions(all[1].text, {"struct Sobel"}));
  EXPECT_TRUE(all.back().path.starts_with("lib/gpu/"));
}

TEST_F(Inspecting, NvrtcGivesRegistersAndPtxAndNothingPassesForMeasured) {
  const Inspection inspection = inspect(*cpu, job_of(candidate("invert")), Mode::fused, {.card = "a100"});
  if (inspection.note.find("install") != std::string::npos) GTEST_SKIP() << inspection.note;
  const InspectedKernel& kernel = inspection.kernels.at(0);
  EXPECT_FALSE(inspection.on_this_gpu);
  EXPECT_GT(number(kernel, "registers"), 0);
  EXPECT_EQ(number(kernel, "spill_bytes"), 0);
  EXPECT_EQ(number(kernel, "occupancy"),
            100 * number(kernel, "resident_blocks") * number(kernel, "threads") / 2048);
  for (const auto* facts : {&inspection.roofs, &kernel.facts, &kernel.functions[0].facts}) {
    for (const Fact& fact : *facts) EXPECT_EQ(fact.basis, Basis::derived) << fact.key;
  }
  EXPECT_TRUE(
      testing::mentions(ptx_of(kernel.functions[0].source, 80), {".target sm_80", ".entry filter_kernel"}));
}

TEST_F(Inspecting, TheCpusTimelineHasOnlyKernels) {
  const Timeline timeline = record_timeline(*cpu, job_of(candidate("invert | gamma 2")), Mode::staged);
  ASSERT_EQ(timeline.spans.size(), 2);
  EXPECT_GT(timeline.us(), 0);
  EXPECT_EQ(timeline.us(), timeline.us(Span::Kind::kernel));
}

}  // namespace
}  // namespace fuselab
