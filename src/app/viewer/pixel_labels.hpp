// What is written over the pictures: badges, pixel values and legends.
#pragma once

#include "app/viewer/look.hpp"
#include "app/widgets/widgets.hpp"
#include "engine/comparing/comparison.hpp"

namespace fuselab {

// One picture on screen. Lengths are Dear ImGui's.
struct ShownPane {
  bool is_viewed_node = false;  // It is the result that the timings describe.
  Mode mode = Mode::fused;
  Size size;       // Of the picture.
  ImRect area;     // Where it shows, to which drawing is clipped.
  ImVec2 corner;   // Of its first pixel.
  float zoom = 1;  // The side of one of its pixels.

  [[nodiscard]] ImVec2 on_screen(int x, int y) const { return corner + ImVec2(x, y) * zoom; }
  [[nodiscard]] ImVec2 in_picture(ImVec2 point) const { return (point - corner) / zoom; }
};

constexpr ImU32 badge_fill = IM_COL32(20, 22, 26, 245);
constexpr TextStyle badge_style{palette::text, Font::regular, small_text + 1};

// A rounded label whose top left corner, or another `anchor`, lies at `position`.
ImRect draw_badge(ImVec2 position, ImVec2 anchor, std::string_view text, const TextStyle& style, ImU32 fill);

// A value from 0 to 1 as it is, or in counts of which `full_scale` make 1.
std::string format_sample(double value, double full_scale);

// The place and the values of a pixel, in the pane's bottom left corner. Returns what it wrote.
std::string draw_readout(const ImRect& area, const FloatPicture& picture, int x, int y, double full_scale);

bool has_room_for_values(const ShownPane& pane);
void draw_values_on_pixels(const ShownPane& pane, const FloatPicture& picture, double full_scale);

// The ramp between the values at its ends.
void draw_ramp(const ImRect& area, const Look& look, double full_scale);
// Says how the picture is altered, if it is, from its top right corner down.
void draw_look_notes(ImVec2 corner, const ViewState& view);

}  // namespace fuselab
