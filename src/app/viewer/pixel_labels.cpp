#include "app/viewer/pixel_labels.hpp"

#include <cmath>

#include "app/widgets/units.hpp"

namespace fuselab {
namespace {

struct Sample {
  const char* name;
  ImU32 colour;
  float value;
};

std::vector<Sample> samples_at(const FloatPicture& picture, int x, int y) {
  const ImageInfo& info = picture.image->info();
  const float* pixel = picture.at(x, y);
  std::vector<Sample> samples{{"", palette::text, pixel[0]}};
  if (info.colour_channels() == 3) {
    samples = {
        {"R ", palette::bad, pixel[0]}, {"G ", palette::good, pixel[1]}, {"B ", palette::accent, pixel[2]}};
  }
  if (info.has_alpha()) samples.push_back({"A ", palette::dim, pixel[info.colour_channels()]});
  return samples;
}

}  // namespace

ImRect draw_badge(ImVec2 position, ImVec2 anchor, std::string_view text, const TextStyle& style, ImU32 fill) {
  const ImVec2 size = ImFloor(text_size(text, style)) + px(20, 8);
  const ImVec2 corner = ImFloor(position - size * anchor);
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, fill, size.y / 2);
  draw_text(corner + size / 2, {0.5F, 0.5F}, text, style);
  return {corner, corner + size};
}

std::string format_sample(double value, double full_scale) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  const double scaled = value * full_scale, size = std::abs(scaled);
  if (size >= 1e6 || (size > 0 && size < 1e-4)) return format_digits(scaled, 2);
  return format_fixed(scaled, size >= 1000 ? 1 : (full_scale > 1 || size >= 10 ? 2 : 4));
}

std::string draw_readout(const ImRect& area, const FloatPicture& picture, int x, int y, double full_scale) {
  std::vector<std::pair<std::string, ImU32>> parts{
      {std::to_string(x) + ", " + std::to_string(y), palette::dim}};
  if (picture.holds(x, y)) {
    for (const Sample& sample : samples_at(picture, x, y)) {
      parts.emplace_back(std::string("  ") + sample.name + format_sample(sample.value, full_scale),
                         sample.colour);
    }
  }
  std::string line;
  for (const auto& part : parts) line += part.first;
  const ImRect badge =
      draw_badge(area.GetBL() + px(8, -8), {0, 1}, line, in_colour(number_style, 0), badge_fill);
  ImVec2 pen(badge.Min.x + px(10), badge.GetCenter().y);
  for (const auto& [text, colour] : parts) {
    draw_text(pen, {0, 0.5F}, text, in_colour(number_style, colour));
    pen.x += text_size(text, number_style).x;
  }
  return line;
}

bool has_room_for_values(const ShownPane& pane) { return pane.zoom >= std::min(px(56), largest_zoom); }

void draw_values_on_pixels(const ShownPane& pane, const FloatPicture& picture, double full_scale) {
  const ImVec2 low = pane.in_picture(pane.area.Min), high = pane.in_picture(pane.area.Max) + ImVec2(1, 1);
  const Rect part = overlap(picture.part, {static_cast<int>(low.x), static_cast<int>(low.y),
                                           static_cast<int>(high.x), static_cast<int>(high.y)});
  const float height = pane.zoom >= px(80) ? 15 : 12;
  for (int y = part.y0; y < part.y1; ++y) {
    for (int x = part.x0; x < part.x1; ++x) {
      const std::vector<Sample> samples = samples_at(picture, x, y);
      const ImVec2 middle = pane.on_screen(x, y) + ImVec2(pane.zoom, pane.zoom) / 2;
      const ImVec2 reach(px(1.8F * height), px(height) * samples.size() / 2 + px(2));
      ImGui::GetWindowDrawList()->AddRectFilled(middle - reach, middle + reach, IM_COL32(0, 0, 0, 150),
                                                px(4));
      ImVec2 pen(middle.x, middle.y - reach.y + px(2));
      for (const Sample& sample : samples) {
        draw_text(pen, {0.5F, 0}, format_sample(sample.value, full_scale),
                  {sample.colour, Font::mono, height});
        pen.y += px(height);
      }
    }
  }
}

void draw_ramp(const ImRect& area, const Look& look, double full_scale) {
  const auto text_of = [&](double value) {
    return format_digits(value * full_scale, std::abs(value * full_scale) < 1000 ? 3 : 5);
  };
  const std::string first = text_of(look.first), last = text_of(look.last);
  const float middle = std::floor(area.GetCenter().y);
  const ImRect bar(area.Min.x + text_size(first, number_style).x + px(6), middle - px(5),
                   area.Max.x - text_size(last, number_style).x - px(6), middle + px(5));
  if (bar.GetWidth() < px(20)) return;
  draw_text({area.Min.x, middle}, {0, 0.5F}, first, number_style);
  draw_text({area.Max.x, middle}, {1, 0.5F}, last, number_style);

  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float step = bar.GetWidth() / (look.ramp.size() - 1);
  for (size_t i = 0; i + 1 < look.ramp.size(); ++i) {
    list.AddRectFilledMultiColor({bar.Min.x + step * i, bar.Min.y}, {bar.Min.x + step * (i + 1), bar.Max.y},
                                 look.ramp[i], look.ramp[i + 1], look.ramp[i + 1], look.ramp[i]);
  }
  list.AddRect(bar.Min, bar.Max, palette::outline);
}

void draw_look_notes(ImVec2 corner, const ViewState& view) {
  const auto note = [&](const std::string& text, ImU32 swatch = 0) {
    const ImRect badge = draw_badge(corner, {1, 0}, (swatch != 0 ? "     " : "") + text,
                                    in_colour(note_style, palette::text), badge_fill);
    ImGui::GetWindowDrawList()->AddCircleFilled({badge.Min.x + px(14), badge.GetCenter().y}, px(5), swatch);
    corner.y = badge.Max.y + px(4);
  };
  const bool is_map = view.mode == ViewMode::difference;
  if (view.channel != ShownChannel::all && (!is_map || view.channel != ShownChannel::alpha)) {
    note(std::string(channel_titles.at(static_cast<size_t>(view.channel))) + " only");
  }
  if (is_map) return;
  if (view.exposure != 0) note((view.exposure > 0 ? "+" : "") + format_fixed(view.exposure, 1) + " stops");
  if (view.mark_clipping) {
    note("1 or more", palette::over_mark);
    note("0 or less", palette::under_mark);
  }
  if (view.mark_nan) note("NaN or infinite", palette::nan_mark);
}

}  // namespace fuselab
