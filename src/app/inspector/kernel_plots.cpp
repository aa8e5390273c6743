#include "app/inspector/kernel_plots.hpp"

#include <implot.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/inspector/timings_panel.hpp"
#include "app/widgets/units.hpp"
#include "app/widgets/widgets.hpp"

namespace fuselab {
namespace {

constexpr ImU32 transfer_colour = palette::rgb(0x3d5a80), gap_colour = palette::rgb(0x8a4a4a);

std::string with_basis(const Fact& fact) { return fact.label + " " + fact.text + ", " + name_of(fact.basis); }

// A kernel with no arithmetic has no place on logarithmic axes, so it stands at this many operations a byte.
constexpr double least_intensity = 0.01;
constexpr size_t most_numbered_kernels = 8;  // More numbers would hide each other.

ImPlotPoint place_of(const InspectedKernel& kernel) {
  const double intensity = std::max(kernel.fact("operations_per_byte")->values[0], least_intensity);
  return {intensity, intensity * kernel.fact("gb_per_s")->values[0]};
}

ImU32 colour_of(const Span& span, Mode mode, const RunReport& report) {
  if (span.kind == Span::Kind::kernel) return kernel_colour(mode, report, span.kernel);
  return span.kind == Span::Kind::gap ? gap_colour : transfer_colour;
}

std::string title_of(const Span& span, const RunReport& report) {
  if (span.kind == Span::Kind::kernel) return joined(report.kernels[span.kernel].nodes);
  if (span.kind == Span::Kind::gap) return "launch gap";
  return span.kind == Span::Kind::upload ? "upload" : "download";
}

std::string story_of(const Span& span, const RunReport& report) {
  const std::string time = format_time(span.us), kernel = std::to_string(span.kernel + 1);
  if (span.kind == Span::Kind::kernel)
    return "Kernel " + kernel + " (" + title_of(span, report) + "): " + time + ", measured.";
  if (span.kind == Span::Kind::gap) {
    return "Before kernel " + kernel + ": " + time +
           ", derived. It is this kernel's share of what launching one by one takes beyond the kernels' own "
           "times.";
  }
  return "The " + title_of(span, report) + " of " + format_bytes(span.bytes) + ": " + time +
         ", measured with ordinary host memory. The window itself uploads an image only once, and with "
         "interop downloads none.";
}

bool is_transfer(const Span& span) {
  return span.kind == Span::Kind::upload || span.kind == Span::Kind::download;
}

double length_us(const Timeline& timeline, bool with_transfers) {
  return with_transfers ? timeline.us() : timeline.us(Span::Kind::kernel) + timeline.us(Span::Kind::gap);
}

// A lane of full length stands for `longest_us`. Returns the kernel that was clicked.
std::optional<size_t> draw_lane(Mode mode, const Timeline& timeline, bool with_transfers, double longest_us) {
  const bool pressed =
      ImGui::InvisibleButton(name_of(mode), {std::max(ImGui::GetContentRegionAvail().x, px(160)), px(24)});
  const ImRect row = last_item();
  const ImRect lane(row.Min + px(52, 0), row.Max - px(66, 0));
  draw_text({row.Min.x, row.GetCenter().y}, {0, 0.5F}, title_of(mode),
            {palette::text, Font::regular, small_text + 1});
  draw_text({row.Max.x, row.GetCenter().y}, {1, 0.5F}, format_time(length_us(timeline, with_transfers)),
            number_style);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(lane.Min, lane.Max, palette::canvas);

  std::optional<size_t> clicked;
  float left = lane.Min.x;
  for (const Span& span : timeline.spans) {
    if (is_transfer(span) && !with_transfers) continue;
    const float width = lane.GetWidth() * static_cast<float>(span.us / longest_us);
    const ImRect box(std::round(left), lane.Min.y, std::round(left + std::max(width - px(1), 1.0F)),
                     lane.Max.y);
    left += width;
    const ImVec2 inset = px(0, span.kind == Span::Kind::gap ? 9 : 0);
    list.AddRectFilled(box.Min + inset, box.Max - inset, colour_of(span, mode, timeline.report));
    const bool is_bright = span.kind == Span::Kind::kernel && mode == Mode::fused;
    const TextStyle style{is_bright ? palette::well : palette::text, Font::regular, small_text};
    if (width > px(44) && span.kind != Span::Kind::gap) {
      const std::string title = title_of(span, timeline.report), timed = title + "  " + format_time(span.us);
      const float room = width - px(8);
      draw_text(box.GetCenter(), {0.5F, 0.5F},
                text_size(timed, style).x < room ? timed : shortened(title, room, style), style);
    }
    if (!ImGui::IsItemHovered() || !box.Contains(ImGui::GetMousePos())) continue;
    show_tooltip(story_of(span, timeline.report));
    if (pressed && span.kind == Span::Kind::kernel) clicked = span.kernel;
  }
  return clicked;
}

void draw_totals(Mode mode, const Timeline& timeline) {
  using enum Span::Kind;
  paragraph(std::string(title_of(mode)) + ": " + counted(timeline.report.kernels.size(), "kernel") + " " +
                format_time(timeline.us(kernel)) + ", upload " + format_time(timeline.us(upload)) +
                " and download " + format_time(timeline.us(download)) + ", measured; gaps " +
                format_time(timeline.us(gap)) + ", derived.",
            note_style);
}

// Lines every `pitch` from the corner of `over`, if they are far enough apart to tell.
void draw_grid(const ImRect& over, ImVec2 pitch, ImU32 colour) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  ImRect seen = over;
  seen.ClipWithFull({list.GetClipRectMin(), list.GetClipRectMax()});
  for (const int axis : {0, 1}) {
    if (pitch[axis] < px(4)) continue;
    const auto first = static_cast<int>(std::ceil((seen.Min[axis] - over.Min[axis]) / pitch[axis]));
    const auto last = static_cast<int>((seen.Max[axis] - over.Min[axis]) / pitch[axis]);
    for (int i = first; i <= last; ++i) {
      ImRect line = seen;
      line.Min[axis] = std::floor(over.Min[axis] + pitch[axis] * static_cast<float>(i));
      line.Max[axis] = line.Min[axis] + px(1);
      list.AddRectFilled(line.Min, line.Max, colour);
    }
  }
}

ImVec2 vector_of(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

}  // namespace

std::optional<size_t> draw_roofline(const Inspection& inspection, std::span<const ImU32> colours,
                                    size_t selected, ImVec2 size) {
  const Fact &memory = inspection.roofs[0], &math = inspection.roofs[1];
  const double ridge = math.values[0] / memory.values[0];
  double left = 0.1, right = 30 * ridge, bottom = memory.values[0] * left, top = 4 * math.values[0];
  for (const InspectedKernel& kernel : inspection.kernels) {
    const ImPlotPoint place = place_of(kernel);
    left = std::min(left, place.x / 2), right = std::max(right, place.x * 2);
    bottom = std::min(bottom, place.y / 2), top = std::max(top, place.y * 2);
  }
  if (!ImPlot::BeginPlot("##roofline", size, ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs))
    return std::nullopt;
  ImPlot::SetupAxes("operations a byte", "billion operations a second");
  for (const ImAxis axis : {ImAxis_X1, ImAxis_Y1}) ImPlot::SetupAxisScale(axis, ImPlotScale_Log10);
  ImPlot::SetupAxesLimits(left, right, bottom, top, ImPlotCond_Always);
  const std::array across{left, ridge, right}, up{left * memory.values[0], math.values[0], math.values[0]};
  ImPlot::SetNextLineStyle(ImColor(palette::text));
  ImPlot::PlotLine("##roofs", across.data(), up.data(), across.size());

  ImPlot::PushPlotClipRect();
  const ImRect plot(ImPlot::GetPlotPos(), ImPlot::GetPlotPos() + ImPlot::GetPlotSize());
  const float roof = ImPlot::PlotToPixels(ridge, math.values[0]).y;
  draw_text({plot.Max.x - px(6), roof - px(3)}, {1, 1}, with_basis(math), note_style);
  const ImVec2 on_slope = ImPlot::PlotToPixels(ridge / 2, math.values[0] / 2);
  draw_text(
      {std::max(on_slope.x - px(8), plot.Min.x + text_size(with_basis(memory), note_style).x), on_slope.y},
      {1, 1}, with_basis(memory), note_style);
  const auto outruns_memory = [&](const InspectedKernel& kernel) {
    const ImPlotPoint place = place_of(kernel);
    return place.y > place.x * memory.values[0];
  };
  if (std::ranges::any_of(inspection.kernels, outruns_memory)) {
    draw_text(plot.Max - px(6, 4), {1, 1}, "Above the slope, the cache serves part of the traffic.",
              note_style);
  }
  std::optional<size_t> pointed;
  const auto draw_point = [&](size_t k) {
    const ImVec2 centre = ImPlot::PlotToPixels(place_of(inspection.kernels[k]));
    ImPlot::GetPlotDrawList()->AddCircleFilled(centre, px(k == selected ? 6 : 4), colours[k]);
    if (ImGui::IsWindowHovered() && ImLengthSqr(ImGui::GetMousePos() - centre) < px(9) * px(9)) pointed = k;
    if (k != selected) {
      if (colours.size() <= most_numbered_kernels)
        draw_text(centre - px(0, 5), {0.5F, 1}, std::to_string(k + 1), in_colour(note_style, colours[k]));
      return;
    }
    ImPlot::GetPlotDrawList()->AddCircle(centre, px(9), palette::text, 0, px(1));
    const bool on_left = centre.x > plot.Max.x - px(90);
    draw_text(centre + px(on_left ? -12 : 12, 8), {on_left ? 1.0F : 0.0F, 0.5F},
              "kernel " + std::to_string(k + 1), {colours[k], Font::bold, small_text});
  };
  for (size_t k = 0; k < colours.size(); ++k) {
    if (k != selected) draw_point(k);
  }
  draw_point(selected);
  ImPlot::PopPlotClipRect();
  ImPlot::EndPlot();

  if (!pointed) return std::nullopt;
  const InspectedKernel& kernel = inspection.kernels[*pointed];
  show_tooltip("Kernel " + std::to_string(*pointed + 1) + ": " + joined(kernel.report.nodes) + "\n" +
               with_basis(*kernel.fact("us")) + "\n" + with_basis(*kernel.fact("operations_per_byte")));
  return ImGui::IsMouseClicked(ImGuiMouseButton_Left) ? pointed : std::nullopt;
}

void draw_timelines(const PerMode<Timeline>& timelines, Probe& probe,
                    const std::function<void(Mode, size_t)>& on_click) {
  const bool has_transfers = std::ranges::any_of(timelines.fused.spans, is_transfer);
  const auto draw_both = [&](const char* title, bool with_transfers) {
    label(title, {palette::text, Font::bold, small_text + 1});
    ImGui::PushID(title);
    const double longest_us = std::max(
        {length_us(timelines.fused, with_transfers), length_us(timelines.staged, with_transfers), 1e-3});
    for (const Mode mode : both_modes) {
      if (const auto kernel = draw_lane(mode, timelines[mode], with_transfers, longest_us))
        on_click(mode, *kernel);
      probe.mark_last_item(with_transfers ? "whole run" : "lane", name_of(mode));
    }
    ImGui::PopID();
    ImGui::Spacing();
  };
  if (!has_transfers) {
    draw_both("The CPU's own kernels, measured", false);
    return paragraph(
        "The CPU works where the image already is, so it has no upload, download or launch gaps.",
        note_style);
  }
  draw_both("From host memory and back", true);
  draw_both("Kernels and launch gaps alone", false);
  for (const Mode mode : both_modes) draw_totals(mode, timelines[mode]);
}

void draw_caption(const ShownPane& pane, ImVec2 top, const std::string& text, ImU32 colour) {
  const ImVec2 size = text_size(text, note_style) + px(12, 6);
  const ImVec2 at =
      ImClamp(top - ImVec2(size.x / 2, 0), pane.area.Min, ImMax(pane.area.Max - size, pane.area.Min));
  ImGui::GetWindowDrawList()->AddRectFilled(at, at + size, ImGui::GetColorU32(palette::well, 0.9F), px(4));
  draw_text(at + size / 2, {0.5F, 0.5F}, text, in_colour(note_style, colour));
}

void draw_tiles(const ShownPane& pane, const InspectedKernel& kernel, ImU32 colour, Probe& probe) {
  const ImRect image(pane.corner,
                     pane.corner + vector_of(kernel.image.width, kernel.image.height) * pane.zoom);
  const ImVec2 pitch = vector_of(kernel.tile.width, kernel.tile.height) * pane.zoom;
  draw_grid(image, pitch, ImGui::GetColorU32(colour, 0.55F));

  const bool pointed = pane.area.Contains(ImGui::GetMousePos()) && image.Contains(ImGui::GetMousePos());
  const ImVec2 spot =
      ImClamp(pointed ? ImGui::GetMousePos() : pane.area.GetCenter(), image.Min, image.Max - ImVec2(1, 1));
  const ImVec2 block = ImFloor((spot - image.Min) / pitch), corner = image.Min + block * pitch;
  const auto on_screen = [&](Rect rect) {
    return ImRect(ImFloor(corner + vector_of(rect.x0, rect.y0) * pane.zoom),
                  ImFloor(corner + vector_of(rect.x1, rect.y1) * pane.zoom));
  };
  const ImRect tile = on_screen(whole(kernel.tile));
  const ImRect apron = on_screen(whole(kernel.tile).grown(kernel.apron.width, kernel.apron.height));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  ImGui::RenderRectFilledWithHole(&list, apron, tile, ImGui::GetColorU32(palette::text, 0.6F), 0);
  list.AddRectFilled(tile.Min, tile.Max, ImGui::GetColorU32(colour, 0.4F));
  const std::vector<double>& patch = kernel.fact("pixels_per_thread")->values;
  const ImVec2 patch_pitch = ImVec2(static_cast<float>(patch[0]), static_cast<float>(patch[1])) * pane.zoom;
  if (std::min(patch_pitch.x, patch_pitch.y) >= px(4))
    draw_grid(tile, patch_pitch, ImGui::GetColorU32(palette::well, 0.5F));
  for (const Rect region : kernel.regions) list.AddRect(on_screen(region).Min, on_screen(region).Max, colour);
  list.AddRect(tile.Min, tile.Max, colour, 0, 0, px(2));
  probe.mark("tile", format_size(kernel.tile), tile);

  const std::string caption = "Block (" + format_fixed(block.x, 0) + ", " + format_fixed(block.y, 0) +
                              "): " + format_size(kernel.tile) + " tile, " +
                              (kernel.apron == Size{} ? "no" : format_size(kernel.apron)) + " apron";
  draw_caption(pane, {tile.GetCenter().x, apron.Max.y + px(6)}, caption, colour);
}

}  // namespace fuselab
