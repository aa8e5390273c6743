// What the CPU back end promises beyond its pixels: packing, plans, drawing, reuse, timing and failure.
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "core/error.hpp"
#include "cpu/buffer_pool.hpp"
#include "cpu/harness.hpp"

namespace fuselab::testing {
namespace {

Job screen_job(const std::string& chain, const SharedImage& image) {
  const Pipeline pipeline = lower_for_screen(parse_chain(chain), {&image->info(), 1}, "output");
  return {std::make_shared<const Pipeline>(pipeline), {image}};
}

TEST(Packing, EveryFormatSurvivesARoundTrip) {
  for (const Layout layout : layouts) {
    for (const Depth depth : depths) {
      const SharedImage image = noise_image({{531, 37}, layout, depth});
      const Job job = make_job(parse_chain("brightness 1"), {image}, depth);
      for (const auto& backend : all_backends()) {
        const Image copy = first_output(job, Mode::fused, *backend);
        ASSERT_EQ(copy.info(), image->info());
        EXPECT_EQ(std::memcmp(copy.data(), image->data(), copy.info().bytes()), 0)
            << describe(copy.info()) << " on " << backend->device();
      }
    }
  }
}

TEST(Packing, IntegersAreClampedAndRoundedAndNanIsZero) {
  using Limits = std::numeric_limits<float>;
  const std::array values{-1.0F, 2.0F, Limits::quiet_NaN(), Limits::infinity(), 100.4F / 255, 100.6F / 255};
  const std::array bytes{0, 255, 0, 255, 100, 101};
  const std::array words{0, 65535, 0, 65535, 25803, 25854};
  // Long enough for both the vector loop and its tail.
  const int width = 150;
  const SharedImage image =
      make_image({{width, 1}, Layout::grey, Depth::f32}, [&](int x, int, int) { return values[x % 6]; });
  const Graph graph = parse_chain("brightness 1");
  for (const auto& backend : all_backends()) {
    const Image narrow = first_output(make_job(graph, {image}, Depth::u8), Mode::fused, *backend);
    const Image wide = first_output(make_job(graph, {image}, Depth::u16), Mode::fused, *backend);
    for (int x = 0; x < width; ++x) {
      EXPECT_EQ(narrow.row<uint8_t>(0)[x], bytes[x % 6]) << x;
      EXPECT_EQ(wide.row<uint16_t>(0)[x], words[x % 6]) << x;
    }
  }
}

TEST(Drawing, WritesEveryPixelAsRgba8AndNoneBeyond) {
  constexpr uint8_t guard = 0xa5;
  constexpr std::ptrdiff_t margin = 512;
  for (const Layout layout : layouts) {
    const SharedImage image = noise_image({{523, 35}, layout});
    const ImageInfo& info = image->info();
    std::vector<uint8_t> memory(info.size.area() * 4 + 2 * margin, guard);
    widest_backend().draw(screen_job("invert", image), Mode::fused, {0, &memory[margin]}, {}, {});

    std::vector<uint8_t> expected(margin, guard);
    for (int64_t i = 0; i < info.size.area(); ++i) {
      const uint8_t* pixel = image->row<uint8_t>(0) + i * info.samples();
      for (int c = 0; c < 3; ++c) expected.push_back(255 - pixel[c % info.colour_channels()]);
      expected.push_back(info.has_alpha() ? pixel[info.samples() - 1] : 255);
    }
    expected.insert(expected.end(), margin, guard);
    EXPECT_TRUE(memory == expected) << describe(info);
  }
}

size_t count_kernels(const std::string& chain, Mode mode) {
  static const SharedImage image = noise_image({{1280, 720}});
  return widest_backend().run(make_job(parse_chain(chain), {image}), mode, {}).report.kernels.size();
}

TEST(Plans, ShortChainsFuseIntoOneKernel) {
  EXPECT_EQ(count_kernels("brightness 1.1 | gamma 0.8 | contrast 1.2", Mode::fused), 1);
  EXPECT_EQ(count_kernels("brightness 1.1 | gamma 0.8 | contrast 1.2", Mode::staged), 3);
  EXPECT_EQ(count_kernels("luma | gaussian 1 | sobel", Mode::fused), 1);
  EXPECT_EQ(count_kernels("resize 2 | gamma 0.8", Mode::fused), 1);
}

TEST(Plans, WrapCutsOnlyAfterAComputedValue) {
  EXPECT_EQ(count_kernels("sobel border=wrap | invert", Mode::fused), 1);
  EXPECT_EQ(count_kernels("invert | sobel border=wrap", Mode::fused), 2);
}

TEST(Plans, CostlyWorkIsNotRepeatedInWideAprons) {
  EXPECT_GT(count_kernels("bilateral 5 | box 60", Mode::fused), 1);
}

// What counts as costly depends on the number of threads, so these tests use one.
class Reuse : public ::testing::TestWithParam<Mode> {
 protected:
  // Draws, checks the pixels against a fresh back end's, and counts the kernels that did not run.
  int64_t reused_in(const std::string& chain, const std::optional<std::string>& dragged) {
    const Job job = screen_job(chain, image_);
    std::vector<uint8_t> pixels(image_->size().area() * 4);
    std::vector<uint8_t> expected = pixels;
    make_cpu_backend()->draw(job, Mode::staged, {0, expected.data()}, {}, {});

    const int64_t launches = backend_->counters().launches;
    const RunReport report = tbb::task_arena(1).execute(
        [&] { return backend_->draw(job, GetParam(), {0, pixels.data()}, dragged, {}); });
    EXPECT_TRUE(pixels == expected) << chain;
    const int64_t reused = std::ranges::count(report.kernels, true, &KernelReport::reused);
    EXPECT_EQ(backend_->counters().launches - launches, std::ssize(report.kernels) - reused);
    return reused;
  }

  void replace_image() { image_ = noise_image(image_->info(), 2); }

 private:
  SharedImage image_ = noise_image({{400, 300}});
  std::unique_ptr<Backend> backend_ = make_cpu_backend();
};

TEST_P(Reuse, KeepsCostlyWorkUpstreamOfADrag) {
  EXPECT_EQ(reused_in("invert | bilateral 7 | gamma 0.8", "gamma"), 0);
  EXPECT_EQ(reused_in("invert | bilateral 7 | gamma 0.9", "gamma"), GetParam() == Mode::fused ? 1 : 2);
  EXPECT_EQ(reused_in("invert | bilateral 7 | gamma 0.9", std::nullopt), 0);
}

TEST_P(Reuse, RunsCheapWorkAgain) {
  reused_in("invert | gamma 0.8", "gamma");
  EXPECT_EQ(reused_in("invert | gamma 0.9", "gamma"), 0);
}

TEST_P(Reuse, NoticesAnEditUpstream) {
  reused_in("bilateral 7 | gamma 0.8", "gamma");
  EXPECT_EQ(reused_in("bilateral 7 sigma_range=0.5 | gamma 0.8", "gamma"), 0);
}

TEST_P(Reuse, NoticesAnotherImage) {
  reused_in("bilateral 7 | gamma 0.8", "gamma");
  replace_image();
  EXPECT_EQ(reused_in("bilateral 7 | gamma 0.8", "gamma"), 0);
}

INSTANTIATE_TEST_SUITE_P(In, Reuse, ::testing::Values(Mode::fused, Mode::staged),
                         [](const auto& test) { return name_of(test.param); });

TEST(Backend, MeasuresEveryKernel) {
  const Job job = screen_job("median | gamma 0.8", noise_image({{64, 48}}));
  for (const Effort effort : {Effort::glance, Effort::benchmark}) {
    const RunReport report = widest_backend().measure(job, Mode::staged, effort, {});
    ASSERT_EQ(report.kernels.size(), 2);
    EXPECT_EQ(report.kernels[0].nodes, std::vector<std::string>{"median"});
    EXPECT_EQ(report.kernels[1].bytes_written, 64 * 48 * 4);
    EXPECT_GT(report.kernels[0].us, 0);
    EXPECT_GE(report.us, report.kernels[0].us + report.kernels[1].us);
  }
}

TEST(Backend, StopsWhenAskedAndWorksAfterwards) {
  const Job job = screen_job("median | gaussian", noise_image({{300, 200}}));
  std::stop_source source;
  source.request_stop();
  EXPECT_THROW(widest_backend().run(job, Mode::staged, source.get_token()), Cancelled);
  EXPECT_TRUE(widest_backend().compare_modes(job, {}).identical());
}

TEST(Backend, RefusesImagesThatThePipelineWasNotMadeFor) {
  Job job = screen_job("invert", noise_image({{30, 20}}));
  job.inputs = {noise_image({{3, 2}})};
  EXPECT_THROW(widest_backend().run(job, Mode::fused, {}), Error);
}

TEST(Backend, ReportsALackOfMemoryAndWorksAfterwards) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer needs more address space than this test leaves";
#endif
  const SharedImage image = noise_image({{8, 8}});
  const Job needs_25_gigabytes = make_job(parse_chain("resize 5000 method=nearest"), {image});
  Backend& backend = widest_backend();
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &usual), 0);
  const rlimit tight{std::min(usual.rlim_cur, rlim_t{16} << 30U), usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  EXPECT_THROW(backend.run(needs_25_gigabytes, Mode::fused, {}), Error);
  setrlimit(RLIMIT_AS, &usual);
  EXPECT_TRUE(backend.compare_modes(screen_job("sobel | invert", image), {}).identical());
}

TEST(BufferPool, LendsABufferAgainOnlyOnceItIsFree) {
  cpu::BufferPool pool;
  auto first = pool.take(1000);
  const float* address = first->data();
  EXPECT_NE(pool.take(1000)->data(), address);
  first.reset();
  EXPECT_EQ(pool.take(900)->data(), address);
}

TEST(BufferPool, ReleasesWhatLiesIdle) {
  cpu::BufferPool pool;
  const std::weak_ptr<cpu::Buffer> idle = pool.take(1000);
  pool.begin_job();
  EXPECT_FALSE(idle.expired());
  for (int job = 0; job < 10; ++job) pool.begin_job();
  EXPECT_TRUE(idle.expired());
}

}  // namespace
}  // namespace fuselab::testing
