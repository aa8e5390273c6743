#include "app/widgets/bars.hpp"

#include <algorithm>

#include "app/widgets/widgets.hpp"

namespace fuselab {
namespace {

// Where the parts of every row lie, from its left edge.
struct Columns {
  float bar = 0, bar_length = 0, right = 0;
  double largest = 0;
  std::optional<double> best;
};

Columns lay_out(std::span<const Bar> bars, const BarOptions& options) {
  Columns columns;
  float label_width = 0, value_width = 0;
  std::vector<double> values;
  for (const Bar& bar : bars) {
    label_width =
        std::max(label_width, text_size(bar.label, {palette::text, Font::bold, options.text_size}).x);
    if (!bar.value) continue;
    values.push_back(*bar.value);
    value_width = std::max(
        value_width, text_size(options.format(*bar.value), {palette::text, Font::mono, options.text_size}).x);
  }
  columns.right = ImGui::GetContentRegionAvail().x;
  columns.bar = std::ceil(std::min(label_width, 0.45F * columns.right)) + px(10);
  columns.bar_length = std::max(columns.right - columns.bar - value_width - px(10), px(4));
  if (values.empty()) return columns;
  const auto [lowest, highest] = std::ranges::minmax(values);
  columns.largest = highest;
  if (values.size() > 1 && options.best != BarOptions::Best::none)
    columns.best = options.best == BarOptions::Best::lowest ? lowest : highest;
  return columns;
}

void draw_value(ImVec2 left, double value, const Columns& columns, const BarOptions& options) {
  const bool is_best = value == columns.best && !options.stale;
  const ImU32 ink = options.stale ? palette::faint : palette::text;
  const auto share = static_cast<float>(columns.largest > 0 ? std::max(value, 0.0) / columns.largest : 0);
  const ImVec2 start = ImFloor(left + ImVec2(columns.bar, -px(options.text_size / 3)));
  const ImVec2 size(std::max(std::round(share * columns.bar_length), px(2)), 2 * px(options.text_size / 3));
  ImGui::GetWindowDrawList()->AddRectFilled(
      start, start + size,
      is_best ? palette::good : palette::tint(palette::panel, palette::accent, options.stale ? 0.2F : 0.6F),
      px(2));
  draw_text(left + ImVec2(columns.right, 0), {1, 0.5F}, options.format(value),
            {is_best ? palette::good : ink, Font::mono, options.text_size});
}

// Returns whether it was clicked.
bool draw_row(const Bar& bar, const Columns& columns, const BarOptions& options) {
  const TextStyle quiet{palette::dim, Font::regular, options.text_size - 1};
  const std::vector<std::string> excuse =
      wrapped(bar.reason.empty() ? "..." : bar.reason, columns.right - columns.bar, 3, quiet);
  const float first_line = px(options.text_size + 5);
  const float more_lines =
      bar.value || excuse.empty() ? 0 : px(quiet.size) * static_cast<float>(excuse.size() - 1);
  const bool pressed =
      ImGui::InvisibleButton("##bar", {std::max(columns.right, 1.0F), first_line + more_lines});
  const bool can_press = options.clickable && bar.value;
  const ImRect row = last_item();
  if (bar.in_use || (can_press && ImGui::IsItemHovered())) {
    ImGui::GetWindowDrawList()->AddRectFilled(row.Min - px(4, 0), row.Max + px(4, 0),
                                              bar.in_use ? palette::raised : palette::hovered, px(4));
  }
  if (can_press && ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);

  ImVec2 left(row.Min.x, row.Min.y + first_line / 2);
  const TextStyle style{bar.value ? palette::text : palette::dim, bar.in_use ? Font::bold : Font::regular,
                        options.text_size};
  draw_text(left, {0, 0.5F}, shortened(bar.label, columns.bar - px(9), style), style);
  if (bar.value) {
    draw_value(left, *bar.value, columns, options);
  } else {
    for (const std::string& line : excuse) {
      draw_text(left + ImVec2(columns.bar, 0), {0, 0.5F}, line, quiet);
      left.y += px(quiet.size);
    }
  }
  item_tooltip(bar.reason.empty() ? bar.detail : bar.reason);
  return pressed && can_press;
}

}  // namespace

std::optional<size_t> draw_bars(std::span<const Bar> bars, Probe& probe, const BarOptions& options) {
  const Columns columns = lay_out(bars, options);
  std::optional<size_t> clicked;
  ImGui::PushID(bars.empty() ? "" : bars.front().label.c_str());
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(0, 1));
  for (size_t i = 0; i < bars.size(); ++i) {
    ImGui::PushID(static_cast<int>(i));
    if (draw_row(bars[i], columns, options)) clicked = i;
    probe.mark_last_item("bar", bars[i].label);
    ImGui::PopID();
  }
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  ImGui::PopID();
  return clicked;
}

}  // namespace fuselab
