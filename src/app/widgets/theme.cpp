#include "app/widgets/theme.hpp"

#include <implot.h>

#include <imgui_internal.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <initializer_list>

#include "engine/font_files.hpp"

namespace fuselab {
namespace {

void add_font(const std::filesystem::path& file) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.Flags = ImFontFlags_NoLoadError;
  if (file.empty() || atlas.AddFontFromFileTTF(file.c_str(), normal_text, &config) == nullptr)
    atlas.AddFontDefault();
}

// Adds the file's glyphs to every font. It may be 20 MB, so they share one copy, which the first owns.
void add_fallback(const std::filesystem::path& file) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.Flags = ImFontFlags_NoLoadError;
  config.MergeMode = true;
  if (file.empty() || atlas.AddFontFromFileTTF(file.c_str(), normal_text, &config) == nullptr) return;
  config = atlas.Sources.back();
  for (int i = 0; i + 1 < atlas.Fonts.Size; ++i) {
    config.DstFont = atlas.Fonts[i];
    if (atlas.AddFont(&config) != nullptr) atlas.Sources.back().FontDataOwnedByAtlas = false;
  }
}

void set_colours(ImGuiStyle& style) {
  const auto set = [&](ImU32 colour, std::initializer_list<ImGuiCol> uses) {
    for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  set(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_MenuBarBg, ImGuiCol_TableHeaderBg});
  set(palette::text, {ImGuiCol_Text, ImGuiCol_InputTextCursor});
  set(palette::dim, {ImGuiCol_TextDisabled});
  set(palette::panel, {ImGuiCol_WindowBg});
  set(palette::tint(palette::panel, palette::raised, 0.4F), {ImGuiCol_PopupBg});
  set(palette::line, {ImGuiCol_Separator, ImGuiCol_TableBorderLight});
  set(palette::tint(palette::line, palette::outline, 0.5F), {ImGuiCol_Border});
  set(palette::raised, {ImGuiCol_FrameBg, ImGuiCol_Button});
  set(palette::hovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                         ImGuiCol_Header, ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab});
  set(palette::outline, {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_ScrollbarGrabHovered,
                         ImGuiCol_ScrollbarGrabActive});
  set(palette::accent, {ImGuiCol_CheckMark, ImGuiCol_NavCursor});
  set(palette::tint(palette::raised, palette::accent, 0.4F), {ImGuiCol_TextSelectedBg});
  set(IM_COL32(0, 0, 0, 140), {ImGuiCol_ModalWindowDimBg});
}

void style_plots() {
  ImPlotStyle style;
  style.LineWeight = px(1.5F);
  style.MarkerSize = px(3);
  style.PlotBorderSize = 0;
  style.PlotPadding = style.LegendPadding = px(6, 6);
  style.LabelPadding = style.LegendInnerPadding = px(4, 3);
  style.PlotMinSize = px(80, 40);
  style.MajorTickLen = style.MinorTickLen = {0, 0};
  const auto set = [&](ImPlotCol part, ImU32 colour) { style.Colors[part] = ImColor(colour); };
  set(ImPlotCol_FrameBg, 0);
  set(ImPlotCol_PlotBg, palette::canvas);
  set(ImPlotCol_LegendBg, palette::panel);
  set(ImPlotCol_LegendBorder, palette::line);
  set(ImPlotCol_AxisText, palette::dim);
  set(ImPlotCol_AxisGrid, palette::line);
  ImPlot::GetStyle() = style;
}

}  // namespace

ImU32 palette::kernel(size_t index) {
  constexpr std::array colours{rgb(0x4fc6c0), rgb(0xb18cf5), rgb(0xe9c46a), rgb(0xee8fc0),
                               rgb(0x9bd36a), rgb(0x7fb2f7), rgb(0xf09a6a)};
  return colours[index % colours.size()];
}

ImU32 palette::tint(ImU32 base, ImU32 colour, float share) {
  return ImGui::ColorConvertFloat4ToU32(
      ImLerp(ImGui::ColorConvertU32ToFloat4(base), ImGui::ColorConvertU32ToFloat4(colour), share));
}

void load_fonts() {
  // In the order of `Font`.
  add_font(regular_font_file());
  add_font(bold_font_file());
  add_font(mono_font_file());
  for (const std::filesystem::path& file : fallback_font_files()) add_fallback(file);
}

ImFont* font_of(Font font) { return ImGui::GetIO().Fonts->Fonts[static_cast<int>(font)]; }

void apply_theme(float scale) {
  ImGuiStyle style;
  style.WindowPadding = {12, 10};
  style.FramePadding = {9, 4};
  style.ItemSpacing = {8, 7};
  style.CellPadding = {4, 2};
  style.ScrollbarSize = 10;
  style.WindowBorderSize = style.ChildBorderSize = 0;
  style.FrameRounding = style.ChildRounding = 5;
  style.WindowRounding = style.PopupRounding = 7;
  style.DisabledAlpha = 0.45F;
  style.HoverFlagsForTooltipMouse = ImGuiHoveredFlags_DelayNormal | ImGuiHoveredFlags_AllowWhenDisabled;
  style.ScaleAllSizes(scale);
  style.FontSizeBase = normal_text;
  style.FontScaleDpi = scale;
  set_colours(style);
  ImGui::GetStyle() = style;
  style_plots();
}

float px(float length) { return std::round(length * ImGui::GetStyle().FontScaleDpi); }

}  // namespace fuselab
