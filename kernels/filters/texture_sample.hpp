// Turns and zooms the image with the GPU's texture unit, whose every setting is a parameter.
#pragma once

#include <numbers>

#include "host/affine_warp.hpp"
#include "passes/texture/texture.hpp"
#include "stages/premultiply.hpp"
#include "stages/unpremultiply.hpp"

namespace kernels {

struct TextureSample {
  static constexpr Info info{
      .name = "texture_sample",
      .category = Category::geometry,
      .help = "Turns and zooms the image through the GPU's texture unit, to show what that hardware does.",
      .formula =
          "in((x cos - y sin) / zoom, (x sin + y cos) / zoom), with x and y measured from the centre. linear "
          "rounds that position to 256ths, a across and b down, and weighs four texels by 256 - a - b + c, a "
          "- c, "
          "b - c and c, over 256, where c = round(a b / 256). It rounds a blend of integers to 16 bits.",
      .uses_position = true};
  static constexpr int longest_side = 32768;  // Of an array with a surface, on every card.

  enum class Coordinates { normalized, pixels };
  enum class Read { normalized, raw };
  enum class Texels { automatic, bits8, bits16, floats };

  float angle = 0, zoom = 1;
  texture::Address address = texture::Address::clamp;
  texture::Filter filter = texture::Filter::linear;
  Coordinates coordinates = Coordinates::normalized;
  Read read = Read::normalized;
  Texels texels = Texels::automatic;

  static constexpr void describe(auto& param) {
    param(&TextureSample::angle, "angle", Range{-180, 180}.unbounded(), "In degrees, anticlockwise.");
    param(&TextureSample::zoom, "zoom", log_range(0.25, 64).allowing(0.05, 1e4),
          "Above 1 enlarges; below 1 shows what lies beyond the edges.");
    param(&TextureSample::address, "address", Choice{"clamp wrap mirror border"},
          "What lies beyond the edges; border is 0.");
    param(&TextureSample::filter, "filter", Choice{"linear nearest exact"},
          "linear is one fetch, with 8-bit weights; exact blends four nearest fetches in floats.");
    param(&TextureSample::coordinates, "coordinates", Choice{"normalized pixels"},
          "normalized ones run from 0 to 1. With pixels, the hardware clamps in place of wrap and mirror.");
    param(
        &TextureSample::read, "read", Choice{"normalized raw"},
        "raw gives integer texels as stored, up to 255 or 65535. The hardware cannot blend those, so linear "
        "becomes nearest.");
    param(&TextureSample::texels, "texels", Choice{"auto 8bit 16bit float"},
          "The array's samples; auto keeps those of an untouched integer image, and else takes float.");
  }

  static constexpr Alpha alpha() { return Alpha::own; }

  // What the hardware makes of settings that it lacks.
  [[nodiscard]] std::string remarks(bool has_integers) const {
    std::string text;
    if (coordinates == Coordinates::pixels &&
        (address == texture::Address::wrap || address == texture::Address::mirror))
      text += " It clamps: wrap and mirror need normalized coordinates.";
    if (read == Read::raw && !has_integers) text += " The texels are floats, which raw leaves as they are.";
    if (read == Read::raw && has_integers && filter == texture::Filter::linear)
      text += " It takes the nearest texel: raw integers cannot be filtered.";
    return text.empty() ? text : text.substr(1);
  }

  [[nodiscard]] SampleArray pass_for(fuselab::Size size, int bits) const {
    const int bytes = texels == Texels::automatic ? bits / 8 : 1 << (static_cast<int>(texels) - 1);
    const bool is_raw = read == Read::raw && bytes < 4;
    const double turn = std::fmod(angle, 360.0) * std::numbers::pi / 180;
    const double cos = std::cos(turn) / zoom;
    const double sin = std::sin(turn) / zoom;
    const AffineMap map = AffineMap{cos, -sin, 0, sin, cos, 0}.between_centres(size, size);
    const auto single = [](double value) { return static_cast<float>(value); };
    return {
        bytes,
        address,
        is_raw && filter == texture::Filter::linear ? texture::Filter::nearest : filter,
        coordinates == Coordinates::normalized,
        is_raw,
        {{single(map.xx), single(map.xy), single(map.dx)}, {single(map.yx), single(map.yy), single(map.dy)}}};
  }

  auto lower(auto& add, auto in) const {
    if (in.width > longest_side || in.height > longest_side)
      throw fuselab::Error("a texture has at most 32768 pixels a side; crop or shrink the image first");
    SampleArray pass = pass_for({in.width, in.height}, in.bits);
    // The unit knows nothing of alpha, and would let hidden colour bleed out.
    const bool weighs = in.alpha && pass.filter != texture::Filter::nearest;
    if (weighs && read == Read::normalized) pass = pass_for({in.width, in.height}, 32);
    const auto own = add.colour_of(in);
    const auto colour = weighs ? add(Premultiply{}, own, add.alpha_of(in)) : own;
    const auto filled = add(FillArray{pass.sample_bytes}, colour);
    if (const std::string note = remarks(pass.sample_bytes < 4); !note.empty())
      add.report(filled, [note](const HostImage&) { return fuselab::Values{{"note", note}}; });
    const auto result = add(pass, colour, filled);
    if (!in.alpha) return result;

    pass.reads_integers = 0;  // Alpha stays from 0 to 1.
    const auto opacity = add(pass, add.alpha_of(in), add(FillArray{pass.sample_bytes}, add.alpha_of(in)));
    return add.with_alpha(weighs ? add(Unpremultiply{}, result, opacity) : result, opacity);
  }
};

}  // namespace kernels
