// The CUDA back end on a real GPU. With none, every test here skips and says why.
#include <gtest/gtest.h>

#include <thread>

#include "compiler/cases.hpp"
#include "cuda/cuda_backend.hpp"
#include "support/files.hpp"

namespace fuselab::testing {
namespace {

class OnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1);
    try {
      gpu = make_cuda_backend();
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static Job screen_job(const std::string& chain, const SharedImage& image) {
    return {
        std::make_shared<const Pipeline>(lower_for_screen(parse_chain(chain), {&image->info(), 1}, "output")),
        {image}};
  }

  std::pair<Image, RunReport> draw(const Job& job, Mode mode,
                                   const std::optional<std::string>& dragged = {}) {
    Image picture({job.pipeline->outputs.front().info.size, Layout::rgba});
    RunReport report = gpu->draw(job, mode, {.pixels = picture.row<uint8_t>(0)}, dragged, {});
    return {std::move(picture), std::move(report)};
  }

  void wait_until_compiled(const Job& job, Mode mode) {
    while (!gpu->prepare(job, mode)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  ScratchFolder folder;
  std::unique_ptr<Backend> gpu;
  SharedImage small = noise_image({{333, 207}});
};

TEST_F(OnGpu, EveryEmitterCaseIsTheSameFusedAndStaged) {
  std::vector<Job> jobs;
  for (const Case& tested : emitter_cases()) {
    jobs.push_back(tested.job());
    for (const Mode mode : {Mode::fused, Mode::staged}) gpu->prepare(jobs.back(), mode);
  }
  for (const Job& job : jobs) {
    EXPECT_TRUE(
        difference(first_output(job, Mode::fused, *gpu), first_output(job, Mode::staged, *gpu)).identical());
  }
}

TEST_F(OnGpu, DrawsPassesAndExpressionsAlikeHoweverItGetsThere) {
  const std::string start =
      "expression 'rgb = rgb[1, 0] * sin(x / 40)' | statistics | equalize | flip | gamma ";
  const Job job = screen_job(start + "0.7", small);
  const auto [first, first_report] = draw(job, Mode::fused);
  EXPECT_TRUE(first_report.generic);
  ASSERT_TRUE(first_report.values.contains("statistics"));
  EXPECT_FALSE(first_report.values.at("statistics").empty());

  for (const Mode mode : {Mode::fused, Mode::staged}) {
    wait_until_compiled(job, mode);
    const auto [later, report] = draw(job, mode);
    EXPECT_TRUE(difference(first, later).identical());
    EXPECT_EQ(report.values.at("statistics"), first_report.values.at("statistics"));
  }

  static_cast<void>(draw(screen_job(start + "2", small), Mode::staged, "gamma"));
  const auto [dragged, report] = draw(job, Mode::staged, "gamma");
  EXPECT_TRUE(report.kernels.front().reused);
  EXPECT_TRUE(difference(first, dragged).identical());
}

// Timing replays a CUDA graph, which fails if a library call that it holds waits for the GPU.
TEST_F(OnGpu, EveryMethodCanBeTimed) {
  for (const FilterSpec& filter : catalog()) {
    const ParamSpec* method = filter.find_param("method");
    if (method == nullptr || filter.inputs != 1) continue;
    for (const std::string& choice : method->choices) {
      const std::string chain =
          filter.name + " method=" + choice + (filter.name == "resize" ? " scale=2" : "");
      SCOPED_TRACE(chain);
      EXPECT_GT(gpu->measure(screen_job(chain, small), Mode::fused, Effort::glance, {}).us, 0);
    }
  }
}

TEST_F(OnGpu, GenericKernelsStandInAndADragCompilesNothing) {
  const Job job = screen_job("median | gaussian 1 | gamma 0.7", small);
  const auto [first, first_report] = draw(job, Mode::fused);
  EXPECT_TRUE(first_report.generic);
  wait_until_compiled(job, Mode::fused);
  const auto [second, second_report] = draw(job, Mode::fused);
  EXPECT_FALSE(second_report.generic);
  EXPECT_TRUE(difference(first, second).identical());

  const int64_t compiles = gpu->counters().compiles;
  const auto [dragged, dragged_report] =
      draw(screen_job("median | gaussian 1 | gamma 0.9", small), Mode::fused, "gamma");
  EXPECT_FALSE(dragged_report.generic);
  EXPECT_FALSE(difference(dragged, second).identical());
  EXPECT_EQ(gpu->counters().compiles, compiles);
}

TEST_F(OnGpu, TheVerdictCopiesNoImageToTheHost) {
  const Job job = screen_job("sobel | box 2", small);
  EXPECT_TRUE(gpu->compare_modes(job, {}).identical());
  EXPECT_EQ(gpu->counters().images_copied_to_host, 0);
}

TEST_F(OnGpu, ADragReusesCostlyResultsUpstream) {
  const SharedImage large = noise_image({{2000, 1500}});
  const auto job_at = [&](int step) {
    return screen_job("bilateral 12 | gamma 1." + std::to_string(step), large);
  };
  for (const Mode mode : {Mode::fused, Mode::staged}) {
    wait_until_compiled(job_at(0), mode);
    for (int tries = 0; tries < 2000; ++tries) {
      const RunReport report = draw(job_at(1), mode, "gamma").second;
      if (report.kernels.front().reused) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    const auto [dragged, report] = draw(job_at(2), mode, "gamma");
    ASSERT_EQ(report.kernels.size(), 2);
    EXPECT_TRUE(report.kernels.front().reused);
    EXPECT_FALSE(report.kernels.back().reused);

    const auto [fresh, fresh_report] = draw(job_at(2), mode);
    EXPECT_FALSE(fresh_report.kernels.front().reused);
    EXPECT_TRUE(difference(dragged, fresh).identical());
  }
}

TEST_F(OnGpu, TuningKeepsThePixelsAndIsRemembered) {
  const Job job = make_job(parse_chain("sobel | box 1"), {small});
  const Image before = first_output(job, Mode::fused, *gpu);
  gpu->tune(job, Mode::fused, {});
  EXPECT_TRUE(difference(first_output(job, Mode::fused, *gpu), before).identical());

  gpu = make_cuda_backend();
  EXPECT_FALSE(gpu->tune(job, Mode::fused, {}));
  EXPECT_EQ(gpu->counters().launches, 0);
  EXPECT_TRUE(difference(first_output(job, Mode::fused, *gpu), before).identical());
}

TEST_F(OnGpu, ASlowKernelRunsInBandsAndCanBeStopped) {
  const Job job =
      make_job(parse_chain("bilateral 45"), {noise_image({{3000, 2000}, Layout::grey})}, Depth::u8);
  const Image banded = first_output(job, Mode::fused, *gpu);
  const int64_t bands = gpu->counters().launches;
  EXPECT_GT(bands, 1);

  // Rows that are far from its edges come out the same from a crop, which is one launch.
  const Image& input = *job.inputs.front();
  const SharedImage strip =
      make_image({{60, 2000}, Layout::grey}, [&](int x, int y, int) { return input.at(x, y, 0); });
  const Image whole =
      first_output(make_job(parse_chain("bilateral 45"), {strip}, Depth::u8), Mode::fused, *gpu);
  for (int y = 0; y < 2000; ++y) ASSERT_EQ(banded.at(10, y, 0), whole.at(10, y, 0)) << y;

  std::stop_source stop;
  stop.request_stop();
  const int64_t launches = gpu->counters().launches;
  EXPECT_THROW(gpu->run(job, Mode::fused, stop.get_token()), Cancelled);
  EXPECT_LT(gpu->counters().launches - launches, bands);
}

TEST_F(OnGpu, EveryMemoryPathGivesTheSameBitsInBands) {
  const SharedImage input = noise_image({{3000, 2000}, Layout::grey});
  Graph graph = parse_chain("gamma 2 | bilateral 45 border=mirror");
  apply_setting(graph, "gamma.plan.cut=force");
  const Image expected = first_output(make_job(graph, {input}), Mode::fused, *gpu);
  for (const std::string path : {"global", "shared", "texture_array", "texture_linear", "hybrid"}) {
    apply_setting(graph, "bilateral.plan.memory=" + path);
    const int64_t launches = gpu->counters().launches;
    EXPECT_TRUE(difference(first_output(make_job(graph, {input}), Mode::fused, *gpu), expected).identical())
        << path;
    EXPECT_GT(gpu->counters().launches - launches, 2) << path;
  }
}

TEST_F(OnGpu, NarrowIntermediatesChangeOnlyTheStagedPicture) {
  Graph graph = parse_chain("gamma 2 | gaussian 1 | gamma 0.5");
  for (const char* setting :
       {"plan.intermediates=8bit", "gaussian.plan.memory=texture_array", "plan.tuning=off"})
    apply_setting(graph, setting);
  const Job job{std::make_shared<const Pipeline>(lower_for_screen(graph, {&small->info(), 1}, "output")),
                {small}};
  const auto [first, report] = draw(job, Mode::staged, "gamma2");
  EXPECT_TRUE(report.generic);
  wait_until_compiled(job, Mode::staged);
  EXPECT_TRUE(difference(first, draw(job, Mode::staged, "gamma2").first).identical());
  EXPECT_FALSE(gpu->compare_modes(job, {}).identical());
  const Job exact = screen_job("gamma 2 | gaussian 1 | gamma 0.5", small);
  EXPECT_TRUE(difference(draw(job, Mode::fused).first, draw(exact, Mode::fused).first).identical());
}

}  // namespace
}  // namespace fuselab::testing
