// The window's colours, fonts and scale.
#pragma once

#include <imgui.h>

#include <cstddef>

namespace fuselab {

namespace palette {

constexpr ImU32 rgb(unsigned hex) { return IM_COL32(hex >> 16, (hex >> 8) & 255, hex & 255, 255); }

constexpr ImU32 well = rgb(0x0d0e10);  // Around the picture.
constexpr ImU32 canvas = rgb(0x131518);
constexpr ImU32 panel = rgb(0x1a1c20);
constexpr ImU32 raised = rgb(0x272a30);
constexpr ImU32 hovered = rgb(0x333740);
constexpr ImU32 outline = rgb(0x434854);
constexpr ImU32 line = rgb(0x2b2e35);
constexpr ImU32 text = rgb(0xe4e6ea);
constexpr ImU32 dim = rgb(0x979daa);
constexpr ImU32 faint = rgb(0x666c79);
constexpr ImU32 accent = rgb(0x6eaaff);
constexpr ImU32 good = rgb(0x62d49c);
constexpr ImU32 warning = rgb(0xf0b45c);
constexpr ImU32 bad = rgb(0xf47f7f);
constexpr ImU32 note = rgb(0xe3d6a3);

// Marks one fused kernel, on the canvas and in the timings.
ImU32 kernel(size_t index);
// `share` of `colour` over `base`, opaque.
ImU32 tint(ImU32 base, ImU32 colour, float share);

}  // namespace palette

enum class Font { regular, bold, mono };

// Heights of a line of text, at a scale of 100%.
constexpr float small_text = 14, normal_text = 16, large_text = 19;

void load_fonts();
ImFont* font_of(Font font);
void apply_theme(float scale);

// A length at a scale of 100%, as whole pixels at the present scale.
float px(float length);
inline ImVec2 px(float x, float y) { return {px(x), px(y)}; }

}  // namespace fuselab
