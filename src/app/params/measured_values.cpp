#include "app/params/measured_values.hpp"

#include <algorithm>
#include <cmath>

#include "app/probe.hpp"
#include "app/widgets/units.hpp"
#include "app/widgets/widgets.hpp"

namespace fuselab {
namespace {

using List = Measured::List;

constexpr size_t longest_written_list = 8;  // A longer one, such as a histogram, is plotted.
constexpr int all_digits = 9;

// A number is one row of one.
std::vector<List> rows_of(const Measured& measured) {
  if (const auto* number = std::get_if<double>(&measured.value)) return {{*number}};
  if (const auto* list = std::get_if<List>(&measured.value)) return {*list};
  const auto* rows = std::get_if<std::vector<List>>(&measured.value);
  return rows != nullptr ? *rows : std::vector<List>{};
}

bool is_plotted(const Measured& measured) {
  return std::ranges::any_of(rows_of(measured),
                             [](const List& row) { return row.size() > longest_written_list; });
}

bool is_note(const Measured& measured) { return measured.name == "note"; }

// Counts keep all their digits.
std::string text_of(const Measured& measured, int digits, std::string_view between_rows,
                    std::string_view between_numbers = ", ") {
  if (const auto* text = std::get_if<std::string>(&measured.value)) return *text;
  std::vector<std::string> lines;
  for (const List& row : rows_of(measured)) {
    std::vector<std::string> numbers;
    for (const double number : row) {
      numbers.push_back(std::abs(number) >= std::pow(10, digits) ? format_fixed(number, 0)
                                                                 : format_digits(number, digits));
    }
    lines.push_back(joined(numbers, between_numbers));
  }
  return lines.empty() ? "none" : joined(lines, between_rows);
}

void draw_plot(const std::vector<List>& rows) {
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, px(64)});
  const ImRect box = last_item();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(box.Min, box.Max, palette::canvas);
  double low = 0, high = 0;
  for (const List& row : rows) {
    for (const double number : row)
      std::tie(low, high) = std::pair(std::min(low, number), std::max(high, number));
  }
  if (!(high > low)) return;

  constexpr std::array channel_colours{palette::bad, palette::good, palette::accent};
  std::vector<std::string> pointed_at;
  for (size_t r = 0; r < rows.size(); ++r) {
    const List& row = rows[r];
    if (row.size() < 2) continue;
    const auto last = static_cast<float>(row.size() - 1);
    const auto point = [&](size_t i) {
      return ImLerp(box.Min, box.Max,
                    ImVec2(static_cast<float>(i) / last, static_cast<float>((high - row[i]) / (high - low))));
    };
    // One path would grow spikes at its sharp corners.
    const ImU32 colour = rows.size() == 3 ? channel_colours.at(r) : palette::text;
    for (size_t i = 1; i < row.size(); ++i) list.AddLine(point(i - 1), point(i), colour, px(1));
    const size_t index =
        std::lround(last * ImSaturate((ImGui::GetMousePos().x - box.Min.x) / box.GetWidth()));
    pointed_at.push_back("[" + std::to_string(index) + "] " + format_param(row[index]));
  }
  if (ImGui::IsItemHovered()) show_tooltip(joined(pointed_at, "\n"));
}

}  // namespace

std::vector<std::string> short_lines(const Values& values) {
  const auto note = std::ranges::find_if(values, is_note);
  const size_t room = note == values.end() ? 3 : 2;
  std::vector<std::string> lines;
  for (const Measured& measured : values) {
    if (lines.size() == room || is_note(measured) || is_plotted(measured)) continue;
    const bool is_one_number = std::holds_alternative<double>(measured.value);
    std::string line = measured.name + " " + text_of(measured, is_one_number ? 4 : 2, "; ", " ");
    // Three channels fit on a node only as ".31 .35 .47".
    for (size_t at = 0; !is_one_number && (at = line.find(" 0.", at)) != std::string::npos;)
      line.erase(++at, 1);
    lines.push_back(line);
  }
  if (note != values.end()) lines.push_back(text_of(*note, 3, "; "));
  return lines;
}

void draw_measured_values(const Values& values, Probe& probe) {
  ImGui::AlignTextToFramePadding();
  label("Measured", heading_style);
  ImGui::SameLine(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - button_width("Copy"));
  if (toggle_button("Copy", false)) {
    std::string text;
    for (const Measured& measured : values)
      text += measured.name + ": " + text_of(measured, all_digits, "; ") + "\n";
    ImGui::SetClipboardText(text.c_str());
  }

  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(8, 3));
  const TextStyle style = in_colour(number_style, palette::good);
  for (const Measured& measured : values) {
    if (!is_note(measured)) label(measured.name, {palette::dim});
    if (is_plotted(measured)) {
      draw_plot(rows_of(measured));
      continue;
    }
    const std::string text = text_of(measured, 6, "\n");
    const float room = ImGui::GetContentRegionAvail().x - text_size(measured.name).x - px(12);
    if (!is_note(measured) && text_size(text, style).x < room) {
      ImGui::SameLine();
      right_aligned_label(text, style);
    } else {
      paragraph(text, is_note(measured) ? in_colour(note_style, palette::good) : style);
    }
    probe.mark_last_item("measured", measured.name + "=" + text);
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
}

}  // namespace fuselab
