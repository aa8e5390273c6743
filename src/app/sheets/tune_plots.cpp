#include "app/sheets/tune_plots.hpp"

#include <implot.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/widgets/units.hpp"
#include "app/widgets/widgets.hpp"

namespace fuselab {
namespace {

constexpr ImPlotFlags plain_plot = ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs;

const char* title_of(Ranking ranking) {
  return std::array{"PSNR, dB", "SSIM", "FLIP"}.at(static_cast<size_t>(ranking));
}

// With a margin, so that no point lies on the edge.
void fit_height(std::span<const double> values, bool from_zero) {
  double low = from_zero ? 0 : HUGE_VAL, high = -HUGE_VAL;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) low = high = 0;
  const double margin = std::max((high - low) * 0.12, 1e-3);
  ImPlot::SetupAxisLimits(ImAxis_Y1, from_zero ? 0 : low - margin, high + margin, ImPlotCond_Always);
}

// Steps are evenly spaced, whatever their values. Labels are left out where they would touch.
void set_up_steps(const SweepAxes& axes, float width) {
  const auto count = static_cast<int>(axes.values.size());
  float widest = 0;
  for (const std::string& value : axes.values)
    widest = std::max(widest, text_size(value, note_style).x + px(8));
  const int stride = static_cast<int>(std::ceil(widest * count / std::max(width - px(64), widest)));
  std::vector<double> places;
  std::vector<const char*> labels;
  for (int i = 0; i < count; i += stride) {
    places.push_back(i);
    labels.push_back(axes.values[i].c_str());
  }
  ImPlot::SetupAxisLimits(ImAxis_X1, -0.4, count - 0.6, ImPlotCond_Always);
  ImPlot::SetupAxisTicks(ImAxis_X1, places.data(), static_cast<int>(places.size()), labels.data());
}

struct SweepPlot {
  const Sheet& sheet;
  const SweepAxes& axes;
  std::optional<size_t> chosen;
  Probe& probe;

  // `values` has one for each cell, which is NaN where there is none.
  std::optional<size_t> draw(const char* title, ImVec2 size, const std::vector<double>& values,
                             bool from_zero) const {
    ImGui::PushID(title);
    std::optional<size_t> clicked;
    if (ImPlot::BeginPlot("##plot", size, plain_plot)) {
      ImPlot::SetupAxes(axes.name.c_str(), title);
      set_up_steps(axes, size.x);
      fit_height(values, from_zero);
      const size_t columns = axes.values.size();
      for (size_t row = 0; row * columns < values.size(); ++row) {
        const ImVec4 colour = ImColor(palette::kernel(row));
        ImPlot::SetNextLineStyle(colour);
        ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, IMPLOT_AUTO, colour, 0, colour);
        ImPlot::PlotLine(("##" + std::to_string(row)).c_str(), &values[row * columns],
                         static_cast<int>(columns));
      }
      clicked = mark_points(title, values);
      ImPlot::EndPlot();
    }
    ImGui::PopID();
    return clicked;
  }

  std::optional<size_t> mark_points(const char* title, const std::vector<double>& values) const {
    std::optional<size_t> near;
    float least = px(12) * px(12);
    const auto point_of = [&](size_t i) {
      return ImPlot::PlotToPixels(static_cast<double>(i % axes.values.size()), values[i]);
    };
    for (size_t i = 0; i < values.size(); ++i) {
      if (!std::isfinite(values[i])) continue;
      const ImVec2 point = point_of(i);
      probe.mark(title, sheet.cells[i].label, {point - px(3, 3), point + px(3, 3)});
      if (chosen == i) ImPlot::GetPlotDrawList()->AddCircle(point, px(6), palette::accent, 0, px(2));
      if (const float distance = ImLengthSqr(point - ImGui::GetMousePos()); distance < least) {
        least = distance;
        near = i;
      }
    }
    if (!near || !ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows)) return std::nullopt;
    ImPlot::GetPlotDrawList()->AddCircle(point_of(*near), px(6), palette::text, 0, px(1));
    show_tooltip(sheet.cells[*near].label + "\nClick to adopt it.");
    return ImGui::IsMouseClicked(ImGuiMouseButton_Left) ? near : std::nullopt;
  }
};

// Returns its height.
float draw_legend(const std::vector<std::string>& rows, float width) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  ImVec2 at{0, 0};
  for (size_t row = 0; row < rows.size(); ++row) {
    const float length = text_size(rows[row], note_style).x + px(10);
    if (at.x > 0 && at.x + length > width) at = {0, at.y + px(17)};
    draw_text(corner + at, {0, 0}, rows[row], in_colour(note_style, palette::kernel(row)));
    at.x += length;
  }
  if (rows.empty()) return 0;
  ImGui::Dummy({width, at.y + px(14)});
  return ImGui::GetCursorScreenPos().y - corner.y;
}

}  // namespace

std::optional<size_t> draw_sweep_plots(ImVec2 size, const Sheet& sheet, const SweepAxes& axes,
                                       Ranking ranking, std::optional<size_t> chosen, Probe& probe) {
  std::vector<double> scores, times;
  double longest = 0;
  for (const SheetCell& cell : sheet.cells) {
    const double score = cell.scores ? score_by(ranking, *cell.scores) : NAN;
    scores.push_back(std::isfinite(score) ? score : NAN);
    times.push_back(cell.us.value_or(NAN));
    longest = std::max(longest, cell.us.value_or(0));
  }
  const bool in_milliseconds = longest >= 1000;
  for (double& time : times) time /= in_milliseconds ? 1000 : 1;

  size.y -= draw_legend(axes.rows, size.x);
  if (sheet.reference) size.x = std::floor(size.x / 2);
  ImGui::PushFont(font_of(Font::regular), small_text);
  const SweepPlot plot{sheet, axes, chosen, probe};
  std::optional<size_t> clicked;
  if (sheet.reference) {
    clicked = plot.draw(title_of(ranking), size, scores, false);
    ImGui::SameLine(0, 0);
  }
  if (const auto cell = plot.draw(in_milliseconds ? "Time, ms" : "Time, µs", size, times, true))
    clicked = cell;
  ImGui::PopFont();
  return clicked;
}

void draw_match_status(MatchRun& match, Probe& probe) {
  using Status = MatchRun::Status;
  const MatchProgress& progress = match.progress();
  const Status status = match.status();
  if (status == Status::failed) {
    paragraph(match.reason(), in_colour(note_style, palette::bad));
    return probe.mark_last_item("match", "failed");
  }
  const bool has_best = !progress.best.values.empty();
  ImGui::AlignTextToFramePadding();
  label(has_best ? match.describe_scores() : "Starting...",
        in_colour(heading_style, status == Status::adopted ? palette::good : palette::text));
  probe.mark_last_item("match",
                       std::array{"idle", "searching", "adopted", "offered"}.at(static_cast<size_t>(status)));
  item_tooltip(
      "A search scores results before they are rounded for a file, so the viewer's score may differ a "
      "little.");
  if (status == Status::offered) {
    ImGui::SameLine(0, px(12));
    if (ImGui::Button("Use these values")) match.adopt();
    probe.mark_last_item("tune", "Use");
  }

  std::vector<std::string> values;
  values.reserve(progress.best.values.size());
  for (size_t i = 0; i < progress.best.values.size(); ++i)
    values.push_back(short_name(match.order().varied, i) + " " + format_param(progress.best.values[i]));
  std::string text = has_best ? joined(values) + ". " : "";
  text +=
      (status == Status::searching ? "Searching: " : "") + counted(progress.best.evaluations, "evaluation");
  text += match.order().reference ? ". " : " on " + counted(progress.pairs, "pair") + ". ";
  paragraph(text + match.reason(), note_style);
  if (progress.unpaired.empty()) return;
  label(counted(progress.unpaired.size(), "file") + " had no partner.",
        in_colour(note_style, palette::warning));
  probe.mark_last_item("match", "unpaired");
  item_tooltip(
      joined(std::span(progress.unpaired).first(std::min<size_t>(progress.unpaired.size(), 12)), "\n"));
}

void draw_search_plot(ImVec2 size, std::span<const double> scores, Ranking ranking) {
  std::vector<double> finite(scores.begin(), scores.end());
  std::ranges::replace_if(finite, [](double score) { return !std::isfinite(score); }, NAN);
  ImGui::PushFont(font_of(Font::regular), small_text);
  if (ImPlot::BeginPlot("##search", size, plain_plot)) {
    ImPlot::SetupAxes("Evaluations", (std::string("Best ") + title_of(ranking)).c_str());
    ImPlot::SetupAxisLimits(ImAxis_X1, 0, std::max(10.0, static_cast<double>(finite.size())),
                            ImPlotCond_Always);
    fit_height(finite, false);
    ImPlot::SetNextLineStyle(ImColor(palette::good));
    ImPlot::PlotStairs("##best", finite.data(), static_cast<int>(finite.size()), 1, 1);
    ImPlot::EndPlot();
  }
  ImGui::PopFont();
}

}  // namespace fuselab
