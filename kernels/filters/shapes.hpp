// Points of a known figure among stray ones, for trying out `ransac`.
#pragma once

#include "lib/random.hpp"
#include "lib/source.hpp"
#include "passes/ransac/figure.hpp"

namespace kernels {

struct Shapes {
  static constexpr Info info{
      .name = "shapes",
      .category = Category::source,
      .help = "White points on a known figure, among outliers, for ransac to find.",
      .formula =
          "The centre is (x width, y height), and L = size min(width, height). line: a stroke of length L "
          "through the centre, at the angle. parallel: two such, L / 4 to either side. perpendicular: a "
          "cross "
          "of two. circle: of diameter L. square: of side L. Pixels within 0.5 + jitter of the figure light "
          "up "
          "at random, and so do pixels anywhere, so the count and the share hold on average.",
      .inputs = 0,
      .uses_position = true,
      .tolerance = 0};

  using Model = consensus::FigureKind;

  Model model = Model::line;
  float points = 1000, outliers = 0.6F, jitter = 1;
  float x = 0.5F, y = 0.5F, size = 0.6F, angle = 30;
  int seed = 0, width = 0, height = 0;
  Offset centre{}, direction{};
  float half_length = 0, inlier_chance = 0, outlier_chance = 0;

  static constexpr void describe(auto& param) {
    param(&Shapes::model, "model", consensus::figure_kinds, "The figure.");
    param(&Shapes::points, "points", log_range(10, 1e5).allowing(0, 1e9),
          "How many, with the outliers; fewer if the figure has no room for its share.");
    param(&Shapes::outliers, "outliers", Range{0, 1}, "The share of the points that lie anywhere.");
    param(&Shapes::jitter, "jitter", Range{0, 10}.allowing(0, 1e6), "How far its points stray, in pixels.");
    param(&Shapes::x, "x", Range{0, 1}.unbounded(), "The figure's centre, as a share of the width.");
    param(&Shapes::y, "y", Range{0, 1}.unbounded(), "The figure's centre, as a share of the height.");
    param(&Shapes::size, "size", Range{0.05, 1}.allowing(0.001, 100), "As a share of the shorter side.");
    param(&Shapes::angle, "angle", Range{-180, 180}.unbounded(), "In degrees clockwise from the horizontal.");
    param(&Shapes::seed, "seed", Range{0, 100}.allowing(0, 2147483647).as_argument(), "Picks the points.");
    describe_size<Shapes>(param);
  }

  static constexpr Gather access() { return {}; }
  static constexpr Cost cost() { return {.operations = 45, .reads = 0}; }

  void prepare() {
    centre = {x * static_cast<float>(width), y * static_cast<float>(height)};
    direction = unit_at(angle);
    half_length = size * static_cast<float>(width < height ? width : height) / 2;
    float strokes = model == Model::line ? 1 : 2;
    if (model == Model::circle || model == Model::square) strokes = model == Model::circle ? host::pi : 4;
    const float band = strokes * 2 * half_length * (1 + 2 * jitter);
    const float count = points * (1 - outliers) > band ? band / (1 - outliers) : points;
    inlier_chance = count * (1 - outliers) / band;
    outlier_chance = count * outliers / (static_cast<float>(width) * static_cast<float>(height));
  }
  auto lower(auto& add) const { return add.sized({width, height}, *this); }

  [[nodiscard]] PIXEL_FN float distance_from_figure(Offset offset) const {
    // Lines have ends here.
    const bool is_closed = model == Model::circle || model == Model::square;
    if (!is_closed && max(abs(offset.along(direction)), abs(offset.across(direction))) > half_length)
      return infinity();
    return distance_from(model, {{0, 0}, direction, is_closed ? half_length : half_length * 0.5F}, offset);
  }

  PIXEL_FN auto operator()(Place at) const {
    const RandomBits bits = random_bits(seed, at.x, at.y);
    const Offset offset{static_cast<float>(at.x) - centre.x, static_cast<float>(at.y) - centre.y};
    const float chance = distance_from_figure(offset) <= 0.5F + jitter ? inlier_chance : 0;
    const bool is_lit = uniform_from(bits.word[0]) < chance || uniform_from(bits.word[1]) < outlier_chance;
    return grey(is_lit ? 1.0F : 0.0F);
  }
};

}  // namespace kernels
