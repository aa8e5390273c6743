#include "engine/test_image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <thread>
#include <vector>

#include "cpu/cpu_backend.hpp"
#include "engine/candidate.hpp"
#include "graph/chain.hpp"

namespace fuselab {
namespace {

constexpr int width = test_image_size.width, height = test_image_size.height;
constexpr int shore = 690;  // The first row of water.
constexpr float sun_x = 1190, sun_y = 352, sun_radius = 44;

struct Colour {
  float r = 0, g = 0, b = 0;

  Colour operator+(Colour other) const { return {r + other.r, g + other.g, b + other.b}; }
  Colour operator*(float gain) const { return {r * gain, g * gain, b * gain}; }
};

template <class Value>
Value blend(Value a, Value b, float share) {
  return a * (1 - share) + b * share;
}
float saturate(float value) { return std::min(std::max(value, 0.0F), 1.0F); }
float ease(float t) { return t * t * (3 - 2 * t); }
float ramp(float from, float to, float value) { return ease(saturate((value - from) / (to - from))); }

// From 0 to 1, and unrelated from one cell to the next.
float random_at(int x, int y) {
  uint32_t bits = static_cast<uint32_t>(x) * 0x9E3779B1U + static_cast<uint32_t>(y) * 0x7FEB352DU;
  bits = (bits ^ (bits >> 15)) * 0x846CA68BU;
  bits = (bits ^ (bits >> 13)) * 0x2C1B3C6DU;
  return static_cast<float>(bits >> 8) * 0x1p-24F;
}

// Random values at whole coordinates, joined smoothly. The coordinates must not be negative.
float noise(float x, float y) {
  const int i = static_cast<int>(x), j = static_cast<int>(y);
  const float across = ease(x - static_cast<float>(i)), down = ease(y - static_cast<float>(j));
  return blend(blend(random_at(i, j), random_at(i + 1, j), across),
               blend(random_at(i, j + 1), random_at(i + 1, j + 1), across), down);
}

// Noise with detail at several scales, from about -0.5 to 0.5.
float fractal(float x, float y, int octaves) {
  float sum = 0, weight = 0.5F;
  for (int octave = 0; octave < octaves; ++octave) {
    sum += weight * (noise(x, y) - 0.5F);
    x = x * 2.1F + 17;
    y = y * 2.1F + 5;
    weight *= 0.54F;
  }
  return sum;
}

// 1 at the sun, and a half at `reach` pixels from it.
float glow(float x, float y, float reach) {
  return reach * reach / (reach * reach + (x - sun_x) * (x - sun_x) + (y - sun_y) * (y - sun_y));
}

struct Ridge {
  float foot, rise, wavelength;  // In pixels.
  float tree_height;
  Colour rock, mist;
};

// From far to near.
constexpr std::array ridges{
    Ridge{440, 330, 400, 0, {0.46F, 0.35F, 0.52F}, {0.86F, 0.56F, 0.52F}},
    Ridge{520, 300, 470, 0, {0.27F, 0.24F, 0.43F}, {0.66F, 0.44F, 0.51F}},
    Ridge{600, 220, 520, 13, {0.14F, 0.16F, 0.31F}, {0.42F, 0.33F, 0.46F}},
    Ridge{700, 90, 600, 74, {0.03F, 0.07F, 0.13F}, {0.07F, 0.10F, 0.18F}},
};

// The land above the water, in floating point, so that the lake can mirror it.
class Land {
 public:
  Land() {
    for (size_t i = 0; i < ridges.size(); ++i) shape_ridge(i);
  }

  void paint_row(int y) {
    for (int x = 0; x < width; ++x) pixels_[y * width + x] = colour_at(x, y, ridges.size());
  }

  [[nodiscard]] Colour at(int x, int y) const {
    return pixels_[std::clamp(y, 0, shore - 1) * width + std::clamp(x, 0, width - 1)];
  }

 private:
  // A column's highest row of ground, and the tree that stands on it.
  struct Column {
    float ground = 0;
    float tree_top = shore, from_trunk = 0;
  };

  void shape_ridge(size_t index) {
    const Ridge& ridge = ridges[index];
    std::vector<Column>& columns = columns_[index];
    const auto seed = static_cast<float>(index);
    for (int x = 0; x < width; ++x) {
      const auto column = static_cast<float>(x);
      const float valley = std::min(std::abs(column - sun_x) / 900, 1.0F);  // Lets the sun through.
      const float relief = fractal(column / ridge.wavelength + 3, 11 * seed + 4, 8);
      const float ground = ridge.foot - ridge.rise * (0.42F * valley + 0.62F * relief);
      columns.push_back({std::min(ground, shore - 5 - 4 * relief)});
    }
    if (ridge.tree_height > 0) plant_trees(ridge.tree_height, columns);
  }

  static void plant_trees(float tallest, std::vector<Column>& columns) {
    for (int trunk = 0; trunk < width; ++trunk) {
      const float room =
          std::min(tallest, 14 + 3.5F * (shore - 5 - columns[trunk].ground));  // Low land has low trees.
      if (random_at(trunk, 1) * room > 6) continue;
      const float tall = room * (0.35F + 0.65F * random_at(trunk, 2));
      const int reach = static_cast<int>(tall / 4);
      for (int x = std::max(trunk - reach, 0); x <= std::min(trunk + reach, width - 1); ++x) {
        const auto from_trunk = static_cast<float>(std::abs(x - trunk));
        const float top = columns[trunk].ground - tall + 4 * from_trunk;
        if (top < columns[x].tree_top) columns[x] = {columns[x].ground, top, from_trunk};
      }
    }
  }

  static Colour sky(float x, float y) {
    constexpr Colour zenith{0.10F, 0.19F, 0.40F}, middle{0.56F, 0.42F, 0.58F}, horizon{1.0F, 0.60F, 0.38F};
    const float warmth = glow(x, y, 330);
    Colour colour = blend(blend(zenith, middle, saturate(y / 260 + 0.05F)), horizon, ramp(130, 440, y));
    colour = colour + Colour{0.30F, 0.17F, 0.05F} * warmth;

    const float cloud = fractal(x / 430 + y / 900, y * (y + 420) / 36000 + 9, 5);
    const Colour lit = blend(Colour{0.86F, 0.50F, 0.52F}, Colour{1.15F, 0.86F, 0.52F}, warmth);
    const Colour shaded = blend(Colour{0.25F, 0.22F, 0.39F}, Colour{0.78F, 0.44F, 0.42F}, warmth);
    colour = blend(colour, blend(lit, shaded, ramp(0.04F, 0.24F, cloud)),
                   0.85F * ramp(0, 0.12F, cloud) * ramp(400, 250, y));

    const float disc =
        saturate(sun_radius - std::sqrt((x - sun_x) * (x - sun_x) + (y - sun_y) * (y - sun_y)));
    return blend(colour + Colour{0.3F, 0.27F, 0.32F} * glow(x, y, 75), Colour{1.5F, 1.3F, 0.95F}, disc);
  }

  static Colour slope(const Ridge& ridge, float x, float y, float depth) {
    const float crags = fractal((x + 0.8F * y) / 46, y / 34 + ridge.foot, 4);
    const Colour rock = ridge.rock * (1 + 0.55F * crags);
    return blend(rock, ridge.mist, saturate(depth / 230 + 0.2F * crags)) +
           Colour{0.42F, 0.20F, 0.04F} * glow(x, y, 170);
  }

  // What shows at a pixel of the sky and the farthest `count` ridges.
  [[nodiscard]] Colour colour_at(int x, int y, size_t count) const {
    const auto across = static_cast<float>(x), down = static_cast<float>(y);
    Colour sum;
    float uncovered = 1;
    while (count-- > 0) {
      const Column& column = columns_[count][x];
      // Boughs stand out more the further they are from the trunk.
      const float boughs = std::min(column.from_trunk, 4.0F) * (noise(across / 4, down / 1.6F) - 0.5F);
      const float cover =
          std::max(saturate(down - column.ground), saturate((down - column.tree_top + 3.5F * boughs) / 3));
      if (cover == 0) continue;
      sum = sum + slope(ridges[count], across, down, down - column.ground) * (cover * uncovered);
      uncovered *= 1 - cover;
      if (uncovered == 0) return sum;
    }
    return sum + sky(across, down) * uncovered;
  }

  std::array<std::vector<Column>, ridges.size()> columns_;
  std::vector<Colour> pixels_ = std::vector<Colour>(size_t{width} * shore);
};

Colour water(const Land& land, int x, int y) {
  const auto across = static_cast<float>(x), below = static_cast<float>(y - shore);
  const float nearness = below / (height - shore);
  // Ripples grow towards the viewer.
  const float ripple =
      fractal((across - 960) / (50 + 150 * nearness) + 40, 420 * below / (below + 420) / 2.6F, 3);
  const Colour mirrored =
      land.at(x + static_cast<int>(ripple * 46 * nearness),
              shore - 1 - static_cast<int>(below * 1.25F + ripple * (8 + 170 * nearness)));
  const float off_path = (across - sun_x) / (40 + 130 * nearness);
  const float glitter = ramp(0.08F, 0.26F, ripple) / (1 + off_path * off_path * off_path * off_path);
  return blend(mirrored, Colour{0.04F, 0.11F, 0.21F}, 0.22F + 0.42F * nearness) +
         Colour{0.70F, 0.48F, 0.22F} * glitter;
}

void for_each_row(int rows, const auto& paint) {
  const int threads = static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  std::vector<std::jthread> painters;
  painters.reserve(threads);
  for (int first = 0; first < threads; ++first) {
    painters.emplace_back([&, first] {
      for (int y = first; y < rows; y += threads) paint(y);
    });
  }
}

uint8_t to_byte(float value) { return static_cast<uint8_t>(saturate(value) * 255.99F); }

}  // namespace

Image make_test_image() {
  Land land;
  for_each_row(shore, [&](int y) { land.paint_row(y); });

  Image image({.size = {width, height}, .layout = Layout::rgb, .depth = Depth::u8});
  for_each_row(height, [&](int y) {
    auto* sample = image.row<uint8_t>(y);
    for (int x = 0; x < width; ++x) {
      const Colour colour = y < shore ? land.at(x, y) : water(land, x, y);
      const float grain = 0.035F * (random_at(x, y) - random_at(x, y + height));
      *sample++ = to_byte(colour.r + grain);
      *sample++ = to_byte(colour.g + grain);
      *sample++ = to_byte(colour.b + grain);
      *sample++ = 255;
    }
  });
  return image;
}

SharedImage test_image_at(Size size) {
  static const auto full = std::make_shared<const Image>(make_test_image());
  if (size == full->size()) return full;
  const double scale = std::max(size.width / double{width}, size.height / double{height});
  const int across = std::clamp(static_cast<int>(std::lround(size.width / scale)), 1, width);
  const int down = std::clamp(static_cast<int>(std::lround(size.height / scale)), 1, height);
  using std::to_string;
  const Graph graph =
      parse_chain("crop x=" + to_string((width - across) / 2) + " y=" + to_string((height - down) / 2) +
                  " width=" + to_string(across) + " height=" + to_string(down) +
                  " | resize width=" + to_string(size.width) + " height=" + to_string(size.height));
  const Job job = job_of({{}, graph, {full}, std::string(output_filter)});
  return std::make_shared<const Image>(
      std::move(make_cpu_backend()->run(job, Mode::fused, {}).outputs.front()));
}

}  // namespace fuselab
