// A wide blur along one axis, at a cost that grows with the square root of the radius or less.
//
// The line is cut into blocks, aligned to the image, so no sum depends on where a tile starts. Over a block a
// wide bell is all but a polynomial, and a box is exactly a constant. So a few moments stand for each block
// of input, a few samples for each block of output, and only the ragged ends of a window are summed pixel by
// pixel.
#pragma once

#include "lib/access.hpp"
#include "lib/host_math.hpp"
#include "stages/add.hpp"

namespace kernels {

struct BlockedBell {
  Axis axis;
  int length, radius;
  float sigma;  // 0 for a box.
  int block = 0;

  // With five points and blocks of at most sigma / 2, a weight is off by under 1e-5 of the largest.
  static constexpr int gaussian_points = 5;
  static constexpr float least_sigma = 4 * gaussian_points;

  [[nodiscard]] int points() const { return sigma == 0 ? 1 : gaussian_points; }
  [[nodiscard]] int output_blocks() const { return (length + block - 1) / block; }
  // Input block k starts at first_input() + k * block. Every window of output block k covers the
  // whole_blocks() from there on, and loose_pixels() more.
  [[nodiscard]] int first_input() const { return block - 1 - radius; }
  [[nodiscard]] int whole_blocks() const { return (2 * radius + 2 - block) / block; }
  [[nodiscard]] int loose_pixels() const { return 2 * radius + 1 - whole_blocks() * block; }

  // Chebyshev's points, where interpolation errs least.
  [[nodiscard]] double point(int i) const {
    return (block - 1) / 2.0 * (1 + host::sin(host::pi * ((i + 0.5) / points() - 0.5)));
  }

  // Lagrange's polynomial: 1 at point i, and 0 at the others.
  [[nodiscard]] float basis(int i, int position) const {
    double product = 1;
    for (int j = 0; j < points(); ++j) {
      if (j != i) product *= (position - point(j)) / (point(i) - point(j));
    }
    return static_cast<float>(product);
  }

  [[nodiscard]] BlockedBell with_cheapest_block() const {
    const auto taps_a_pixel = [](const BlockedBell& b) {
      return b.loose_pixels() + b.points() * b.points() * b.whole_blocks() / b.block;
    };
    const int largest =
        sigma == 0 || sigma / 2 > static_cast<float>(radius) ? radius : static_cast<int>(sigma / 2);
    BlockedBell best{axis, length, radius, sigma, 2 * points()};
    for (BlockedBell other = best; other.block <= largest; ++other.block) {
      if (taps_a_pixel(other) < taps_a_pixel(best)) best = other;
    }
    return best;
  }
};

struct BlockMoments : BlockedBell {
  [[nodiscard]] Resample access() const {
    return {axis, (output_blocks() + whole_blocks() - 1) * points(), block, points(), block};
  }
  void list_taps(int output, Tap* taps) const {
    for (int i = 0; i < block; ++i) taps[i] = {first_input() + i, basis(output, i)};
  }
};

struct BlockSamples : BlockedBell {
  [[nodiscard]] Resample access() const {
    return {axis, output_blocks() * points(), whole_blocks() * points(), points(), points()};
  }
  void list_taps(int output, Tap* taps) const {
    const double area = host::bell_area(radius, sigma);
    for (int i = 0; i < whole_blocks() * points(); ++i) {
      const int start = first_input() + i / points() * block;
      taps[i] = {i,
                 static_cast<float>(host::bell(start + point(i % points()) - point(output), sigma) / area)};
    }
  }
};

struct BlockInterpolation : BlockedBell {
  [[nodiscard]] Resample access() const { return {axis, length, points(), block, points()}; }
  void list_taps(int output, Tap* taps) const {
    for (int i = 0; i < points(); ++i) taps[i] = {i, basis(i, output)};
  }
};

struct LooseEnds : BlockedBell {
  [[nodiscard]] Resample access() const { return {axis, length, loose_pixels(), block, block}; }
  void list_taps(int output, Tap* taps) const {
    const double area = host::bell_area(radius, sigma);
    for (int i = 0; i < loose_pixels(); ++i) {
      int source = output - radius + i;
      if (source >= first_input()) source += whole_blocks() * block;
      taps[i] = {source, static_cast<float>(host::bell(source - output, sigma) / area)};
    }
  }
};

auto wide_blur(auto& add, auto in, Axis axis, int radius, float sigma) {
  const int length = axis == Axis::across ? in.width : in.height;
  const BlockedBell bell = BlockedBell{axis, length, radius, sigma}.with_cheapest_block();
  const auto middle = add(BlockInterpolation{bell}, add(BlockSamples{bell}, add(BlockMoments{bell}, in)));
  return add(Add{}, middle, add(LooseEnds{bell}, in));
}

}  // namespace kernels
