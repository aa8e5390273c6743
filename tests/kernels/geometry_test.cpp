// Flips, crops, turns and warps against their definitions, in double precision.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "colours.hpp"

namespace fuselab::testing {
namespace {

// `plane` makes each plane of the result, which `weighs` or not by alpha.
Definition each_plane(const std::function<Plane(const Plane&)>& plane, bool weighs = false) {
  return [=](const Picture& in) {
    Picture out{{}, in.alpha ? std::optional(plane(*in.alpha)) : std::nullopt};
    for (const Plane& colour : in.colour) {
      const Plane moved = plane(
          {colour.size, [&](int x, int y) { return colour.at(x, y) * (weighs ? alpha_at(in, x, y) : 1); }});
      out.colour.emplace_back(moved.size, [&](int x, int y) {
        const double weight = weighs ? alpha_at(out, x, y) : 1;
        return weight == 0 ? 0 : moved.at(x, y) / weight;
      });
    }
    return out;
  };
}

TEST(Geometry, FlipsTurnsAndCropsMoveWholePixels) {
  const auto moved = [](bool turns, bool from_right, bool from_bottom) {
    return each_plane([=](const Plane& in) {
      const Size size = in.size;
      return Plane(turns ? Size{size.height, size.width} : size, [&](int x, int y) {
        if (turns) std::swap(x, y);
        return in.at(from_right ? size.width - 1 - x : x, from_bottom ? size.height - 1 - y : y);
      });
    });
  };
  expect_on(assorted_images(), "flip", moved(false, true, false), 1e-7);
  expect_on(assorted_images(), "flip vertical", moved(false, false, true), 1e-7);
  expect_on(assorted_images(), "flip both", moved(false, true, true), 1e-7);
  expect_on(assorted_images(), "rotate 90", moved(true, true, false), 1e-7);
  expect_on(assorted_images(), "rotate -180", moved(false, true, true), 1e-7);
  expect_on(assorted_images(), "rotate 630 canvas=grow", moved(true, false, true), 1e-7);

  const SharedImage image = noise_image({{37, 13}, Layout::rgba});
  const auto expect_crop = [&](const std::string& chain, int left, int top, Size size) {
    const auto part = [&](const Plane& in) {
      return Plane(size, [&](int x, int y) { return in.at(left + x, top + y); });
    };
    expect_on({image->info()}, chain, each_plane(part), 1e-7);
  };
  expect_crop("crop x=3 y=2 width=9 height=500", 3, 2, {9, 11});
  expect_crop("crop multiple=8", 0, 0, {32, 8});
  expect_crop("crop x=1 multiple=16", 1, 0, {32, 13});
  expect_crop("crop x=99 y=99", 36, 12, {1, 1});
}

double tap_weight(const std::string& method, double offset) {
  const double d = std::abs(offset);
  if (method == "nearest") return offset > -0.5 && offset <= 0.5;
  if (method == "bilinear") return std::max(1 - d, 0.0);
  return d < 1 ? 1.5 * d * d * d - 2.5 * d * d + 1 : (d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0);
}

Definition sampled(Size size, const std::string& method, const std::string& border, auto source_of) {
  const auto sample = [=](const Plane& in) {
    return Plane(size, [&](int x, int y) {
      const auto [u, v] = source_of(x, y);
      double sum = 0;
      for (int j = static_cast<int>(v) - 3; j <= v + 3; ++j) {
        for (int i = static_cast<int>(u) - 3; i <= u + 3; ++i) {
          sum += tap_weight(method, i - u) * tap_weight(method, j - v) * in.at(i, j, border);
        }
      }
      return sum;
    });
  };
  return each_plane(sample, method != "nearest");
}

TEST(Geometry, WarpAndRotateSampleWhereTheirMatricesSay) {
  for (const std::string method : {"nearest", "bilinear", "bicubic"}) {
    for (const std::string& border : borders) {
      // Its inverse is exact in floats, and every weight is a round number.
      const auto source = [](int x, int y) { return std::pair((x - 3.25) / 2 - (y + 1.5) / 4, y + 1.5); };
      expect_on({{{11, 9}, Layout::rgba}, {{1, 1}, Layout::grey}, {{1, 6}}},
                "warp 2,0.5,3.25;0,1,-1.5 width=30 height=12 method=" + method + " border=" + border,
                sampled({30, 12}, method, border, source));
    }
    const double cos = std::cos(std::numbers::pi / 9);
    const double sin = std::sin(std::numbers::pi / 9);
    const auto source = [=](int x, int y) {
      return std::pair(10 + (x - 11.5) * cos - (y - 8.5) * sin, 5 + (x - 11.5) * sin + (y - 8.5) * cos);
    };
    expect_on({{{21, 11}, Layout::rgba}}, "rotate 20 canvas=grow method=" + method,
              sampled({24, 18}, method, "clamp", source));
  }
  const SharedImage image = noise_image({{8, 5}});
  EXPECT_TRUE(
      difference(run_chain("warp -1,0,0;0,1,0 origin=center", image), run_chain("flip", image)).identical());
  EXPECT_EQ(run_chain("rotate 90 canvas=keep", image).size(), image->size());
}

// Where texture_sample reads in an image of 21x11.
auto turned_and_zoomed(double degrees, double zoom) {
  const double cos = std::cos(degrees * std::numbers::pi / 180) / zoom;
  const double sin = std::sin(degrees * std::numbers::pi / 180) / zoom;
  return [=](int x, int y) {
    return std::pair(10 + (x - 10) * cos - (y - 5) * sin, 5 + (x - 10) * sin + (y - 5) * cos);
  };
}

TEST(TextureSample, AddressesAndFiltersAsItsDefinitionSays) {
  const Size size{21, 11};
  const auto source = turned_and_zoomed(20, 0.4);
  for (const std::string address : {"clamp", "wrap", "mirror", "border"}) {
    for (const std::string coordinates : {"normalized", "pixels"}) {
      const std::string chain =
          "texture_sample 20 zoom=0.4 address=" + address + " coordinates=" + coordinates;
      const std::string border = address == "border" ? "zero" : (coordinates == "pixels" ? "clamp" : address);
      const std::vector<ImageInfo> images{{size, Layout::rgb, Depth::u8}, {size, Layout::grey, Depth::f32}};
      expect_on(images, chain + " filter=nearest", sampled(size, "nearest", border, source), 1e-7);
      expect_on(images, chain + " filter=exact", sampled(size, "bilinear", border, source));
      // Half a 256th along each axis, and as much again from the two diagonals' rounded weights.
      expect_on(images, chain, sampled(size, "bilinear", border, source), 2.0 / 256);
    }
  }
  expect_on({{size, Layout::rgba}}, "texture_sample 20 zoom=0.4 filter=exact",
            sampled(size, "bilinear", "clamp", source));
}

TEST(TextureSample, HasOnly256StepsBetweenTwoTexels) {
  const SharedImage edge =
      make_image({{1024, 1}, Layout::grey, Depth::f32}, [](int x, int, int) { return x >= 512; });
  const Image stairs = run_chain("texture_sample zoom=1024", edge);
  const Image ramp = run_chain("texture_sample zoom=1024 filter=exact", edge);
  for (int x = 0; x < 1024; ++x) {
    EXPECT_EQ(stairs.at(x, 0, 0), std::round((x + 0.5) / 4) / 256) << x;
    EXPECT_EQ(ramp.at(x, 0, 0), (x + 0.5) / 1024) << x;
  }
}

TEST(TextureSample, ReadsRawIntegersAndSaysWhatTheHardwareLacks) {
  const SharedImage image =
      make_image({{4, 4}, Layout::grey, Depth::u8}, [](int x, int, int) { return x * 0.2; });
  const Image raw = run_chain("texture_sample zoom=1.1 read=raw", image);
  for (int x = 0; x < 4; ++x) EXPECT_EQ(raw.at(x, 1, 0), 51 * x);
  EXPECT_EQ(run_chain("texture_sample read=raw texels=16bit", image).at(1, 0, 0), 51 * 257);

  const auto note = [&](const std::string& settings) {
    return value_named<std::string>(values_of("texture_sample " + settings, image).at("texture_sample"),
                                    "note");
  };
  EXPECT_EQ(note("read=raw"), "It takes the nearest texel: raw integers cannot be filtered.");
  EXPECT_EQ(note("read=raw texels=float"), "The texels are floats, which raw leaves as they are.");
  EXPECT_EQ(note("address=wrap coordinates=pixels"),
            "It clamps: wrap and mirror need normalized coordinates.");
  EXPECT_TRUE(values_of("texture_sample address=wrap", image).empty());
}

TEST(Geometry, HiddenColourStaysHidden) {
  const SharedImage image = make_image({{16, 16}, Layout::rgba},
                                       [](int x, int, int s) { return x < 8 ? s == 0 || s == 3 : s == 1; });
  const Picture turned = ref::picture_of(run_chain("rotate 33", image));
  for (const double green : turned.colour[1].values) EXPECT_EQ(green, 0);
}

}  // namespace
}  // namespace fuselab::testing
