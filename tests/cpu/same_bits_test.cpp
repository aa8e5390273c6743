// Neither the plan, the tiles, the threads nor the vectors' width may change a bit of the result.
#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/error.hpp"
#include "cpu/harness.hpp"
#include "filters/encode.hpp"
#include "filters/gamma.hpp"
#include "graph/random_graph.hpp"

namespace fuselab::testing {
namespace {

void expect_identical(const RunResult& a, const RunResult& b) {
  ASSERT_EQ(a.outputs.size(), b.outputs.size());
  for (size_t i = 0; i < a.outputs.size(); ++i) {
    EXPECT_EQ(difference(a.outputs[i], b.outputs[i]).differing_pixels, 0) << "in output " << i;
  }
}

void expect_every_plan_agrees(Job job, Backend& backend = widest_backend()) {
  const RunResult staged = backend.run(job, Mode::staged, {});
  for (job.variation = 0; job.variation < 3; ++job.variation) {
    SCOPED_TRACE("variation " + std::to_string(job.variation));
    expect_identical(staged, backend.run(job, Mode::fused, {}));
  }
  expect_identical(staged, backend.run(job, Mode::staged, {}));
}

Job random_job(uint32_t seed) {
  constexpr std::array<Size, 7> sizes{{{67, 45}, {1, 1}, {131, 19}, {1, 50}, {33, 70}, {40, 1}, {3, 2}}};
  const Graph graph = random_graph(seed, 1 + static_cast<int>(seed % 13));
  std::vector<SharedImage> inputs;
  for (uint32_t i = 0; i < graph.ids_of(input_filter).size(); ++i) {
    inputs.push_back(
        noise_image({sizes[seed % 7], layouts[(seed + i) % 4], depths[(seed + i) % 3]}, seed + i));
  }
  return make_job(graph, inputs);
}

TEST(SameBits, OnRandomGraphs) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    expect_every_plan_agrees(random_job(seed), *all_backends()[seed % all_backends().size()]);
  }
}

TEST(SameBits, OnImagesOfManyTiles) {
  for (uint32_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Graph graph = random_graph(seed, 5);
    const std::vector inputs(graph.ids_of(input_filter).size(), noise_image({{601, 143}, layouts[seed % 4]}));
    expect_every_plan_agrees(make_job(graph, inputs));
  }
}

TEST(SameBits, WhenAStencilReadsAnotherAtTheEdge) {
  const SharedImage image = noise_image({{70, 41}});
  for (const std::string& first : borders) {
    for (const std::string& second : borders) {
      std::string chain = "invert | median border=";
      chain.append(first).append(" | brightness offset=0.2 | bilateral border=").append(second);
      SCOPED_TRACE(chain);
      expect_every_plan_agrees(make_job(parse_chain(chain), {image}));
    }
  }
}

TEST(SameBits, ThroughWideBlursAndResamplers) {
  const SharedImage image = noise_image({{420, 330}, Layout::grey_alpha, Depth::u16});
  for (const std::string& border : borders) {
    for (const std::string filter : {"box 65", "gaussian 33", "resize 0.3", "resize 1.7 method=lanczos"}) {
      std::string chain = "sobel | ";
      chain.append(filter).append(" border=").append(border).append(" | sobel");
      SCOPED_TRACE(chain);
      expect_every_plan_agrees(make_job(parse_chain(chain), {image}));
    }
  }
}

TEST(SameBits, OnAnyNumberOfThreads) {
  const Job job =
      make_job(parse_chain("median | gaussian 3 | resize 1.5 | sobel"), {noise_image({{700, 300}})});
  const auto run_on = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return widest_backend().run(job, Mode::fused, {}); });
  };
  expect_identical(run_on(1), run_on(tbb::this_task_arena::max_concurrency()));
}

TEST(SameBits, InAvx2AndAvx512) {
  if (all_backends().size() < 3) GTEST_SKIP() << "this processor has no AVX-512";
  for (uint32_t seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Job job = random_job(seed);
    expect_identical(all_backends()[1]->run(job, Mode::fused, {}),
                     all_backends()[2]->run(job, Mode::fused, {}));
  }
}

// This file is compiled for SSE2, like the narrowest back end, so the two round a multiply-add alike.
TEST(SameBits, InAVectorAndInAFloat) {
  const ImageInfo info{{256, 256}, Layout::grey, Depth::f32};
  // Every sign and exponent, with the infinities, NaNs and denormals.
  const SharedImage image = make_image(info, [](unsigned x, unsigned y, int) {
    return std::bit_cast<float>((y << 24U) | (x << 16U) | (x % 128 * 509));
  });
  const auto expect_same = [&](const std::string& chain, auto math) {
    const SharedImage expected =
        make_image(info, [&](int x, int y, int) { return math(kernels::grey(image->at(x, y, 0)))[0]; });
    const Image actual =
        first_output(make_job(parse_chain(chain), {image}), Mode::fused, *all_backends().front());
    EXPECT_EQ(difference(*expected, actual).differing_pixels, 0) << chain;
  };
  expect_same("gamma 0.8", kernels::Gamma{0.8F});
  expect_same("gamma 3", kernels::Gamma{3});
  expect_same("encode", kernels::Encode{});
}

TEST(InstructionSets, TheVariableSetsALimit) {
  const auto sets = cpu::supported_instruction_sets();
  for (size_t i = 0; i < sets.size(); ++i) EXPECT_TRUE(all_backends()[i]->device().ends_with(sets[i].name));
  const InstructionLimit limit("avx512");
  EXPECT_TRUE(make_cpu_backend()->device().ends_with(sets.back().name));
}

TEST(InstructionSets, AnUnknownOneIsAnError) {
  const InstructionLimit limit("neon");
  EXPECT_THROW(make_cpu_backend(), Error);
}

}  // namespace
}  // namespace fuselab::testing
