// The verdict must be able to say "different". It needs a GPU, and skips with none.
#include <gtest/gtest.h>

#include <cmath>

#include "core/error.hpp"
#include "cpu/harness.hpp"
#include "cuda/gpu_differ.hpp"
#include "cuda/requirements.hpp"

namespace fuselab::testing {
namespace {

TEST(OnGpu, TheDifferCountsWhatTheHostCounts) {
  try {
    check_requirements();
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  Gpu gpu;
  CompileQueue queue(gpu_profile().architecture);
  const GpuDiffer differ(queue);

  const ImageInfo info{{301, 259}, Layout::grey_alpha, Depth::f32};
  const BufferLayout layout = buffer_layout(lower(parse_chain("invert"), {&info, 1}, Depth::f32), 0);
  const auto marked = [&](float corner, float centre) {
    return make_image(info, [&](int x, int y, int) {
      return x == 300 && y == 258 ? corner : (x == 9 && y == 130 ? centre : 0.5F);
    });
  };
  const SharedImage base = marked(0.5F, NAN);
  const auto against_base = [&](const SharedImage& other) {
    const Difference found =
        differ.compare(gpu, gpu.input(base, layout), gpu.input(other, layout), layout, info, {});
    EXPECT_EQ(found.max_abs, difference(*base, *other).max_abs);
    return found.differing_pixels;
  };
  EXPECT_EQ(against_base(marked(0.5F, -NAN)), 0);
  EXPECT_EQ(against_base(marked(std::nextafter(0.5F, 1.0F), NAN)), 1);
  EXPECT_EQ(against_base(marked(0.25F, 0.5F)), 2);
}

}  // namespace
}  // namespace fuselab::testing
