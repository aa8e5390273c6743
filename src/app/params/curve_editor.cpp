#include "app/params/curve_editor.hpp"

#include <algorithm>
#include <cmath>

#include "app/widgets/widgets.hpp"
#include "core/error.hpp"
#include "host/curve.hpp"

namespace fuselab {
namespace {

using kernels::CurvePoint;
using Points = std::vector<CurvePoint>;

constexpr double steps_in_one = 1000;  // Points keep three decimals, and stay a step apart.
constexpr int no_point = -1;

double rounded(double value) { return std::round(value * steps_in_one) / steps_in_one + 0.0; }

// It shows 0 to 1 on both axes, or more if a typed point lies outside.
struct Plot {
  ImRect box;
  ImRect range{0, 0, 1, 1};

  [[nodiscard]] ImVec2 to_screen(double x, double y) const {
    const ImVec2 share = (ImVec2(static_cast<float>(x), static_cast<float>(y)) - range.Min) / range.GetSize();
    return ImLerp(box.GetBL(), box.GetTR(), share);
  }

  [[nodiscard]] CurvePoint to_point(ImVec2 pixel) const {
    const ImVec2 share = ImClamp((pixel - box.GetBL()) / (box.GetTR() - box.GetBL()), {0, 0}, {1, 1});
    const ImVec2 point = ImLerp(range.Min, range.Max, share);
    return {rounded(point.x), rounded(point.y)};
  }
};

Points points_in(const std::string& text) {
  try {
    return kernels::parse_curve(text);
  } catch (const Error&) {
    return {};
  }
}

int point_under_pointer(const Plot& plot, const Points& points) {
  int nearest = no_point;
  float least = px(10) * px(10);
  for (int i = 0; i < std::ssize(points); ++i) {
    const float distance = ImLengthSqr(plot.to_screen(points[i].x, points[i].y) - ImGui::GetMousePos());
    if (distance < least) std::tie(nearest, least) = std::pair(i, distance);
  }
  return nearest;
}

// Returns its index. A point that has this x already moves in its place.
int add_point(Points& points, CurvePoint point) {
  auto next =
      std::ranges::find_if(points, [&](const CurvePoint& other) { return rounded(other.x) >= point.x; });
  if (next == points.end() || rounded(next->x) > point.x) {
    if (std::ssize(points) == kernels::most_curve_points) return no_point;
    next = points.insert(next, point);
  }
  next->y = point.y;
  return static_cast<int>(next - points.begin());
}

// It cannot pass its neighbours.
void move_point(Points& points, int index, CurvePoint to) {
  const double low = index > 0 ? rounded(points[index - 1].x + 1 / steps_in_one) : -HUGE_VAL;
  const double high =
      index + 1 < std::ssize(points) ? rounded(points[index + 1].x - 1 / steps_in_one) : HUGE_VAL;
  points[index] = {low <= high ? std::clamp(to.x, low, high) : points[index].x, to.y};
}

// Says whether the points have changed. `held` is the one in the hand.
bool follow_hand(const Plot& plot, Points& points, int hovered, int& held) {
  const CurvePoint pointer = plot.to_point(ImGui::GetMousePos());
  if (ImGui::IsItemActivated()) {
    held = hovered != no_point ? hovered : add_point(points, pointer);
    return hovered == no_point;
  }
  if (ImGui::IsItemActive() && held != no_point && held < std::ssize(points)) {
    if (ImGui::GetIO().MouseDelta == ImVec2(0, 0)) return false;
    move_point(points, held, pointer);
    return true;
  }
  held = no_point;
  if (hovered == no_point || points.size() <= 2 || !ImGui::IsMouseClicked(ImGuiMouseButton_Right))
    return false;
  points.erase(points.begin() + hovered);
  return true;
}

void draw_grid(const Plot& plot) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const double at : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    list.AddLine(ImFloor(plot.to_screen(at, 0)), ImFloor(plot.to_screen(at, 1)), palette::line, px(1));
    list.AddLine(ImFloor(plot.to_screen(0, at)), ImFloor(plot.to_screen(1, at)), palette::line, px(1));
  }
  list.AddLine(plot.to_screen(0, 0), plot.to_screen(1, 1), palette::outline, px(1));
}

void draw_curve(const Plot& plot, const Points& points, int lit) {
  constexpr int segments = 128;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const kernels::Curve curve(points);
  for (int i = 0; i <= segments; ++i) {
    const double x = plot.range.Min.x + plot.range.GetWidth() * static_cast<double>(i) / segments;
    list.PathLineTo(plot.to_screen(x, curve.at(x)));
  }
  list.PathStroke(palette::accent, 0, px(2));
  for (int i = 0; i < std::ssize(points); ++i) {
    const auto [x, y] = points[i];
    list.AddCircleFilled(plot.to_screen(x, y), px(i == lit ? 6 : 4), palette::text);
    if (i != lit) continue;
    draw_text(plot.box.Min + px(5, 3), {0, 0}, "in " + format_fixed(x, 3) + "  out " + format_fixed(y, 3),
              in_colour(number_style, palette::dim));
  }
}

}  // namespace

std::optional<std::string> draw_curve_editor(const std::string& text) {
  const float width = std::max(ImGui::GetContentRegionAvail().x, px(60));
  ImGui::InvisibleButton("##curve",
                         {width, std::clamp(std::floor(ImGui::GetIO().DisplaySize.y / 4), px(60), width)});
  Plot plot{last_item()};
  ImGui::GetWindowDrawList()->AddRectFilled(plot.box.Min, plot.box.Max, palette::canvas, px(5));
  plot.box.Expand(-px(8));

  Points points = points_in(text);
  for (const auto [x, y] : points) plot.range.Add(ImVec2(static_cast<float>(x), static_cast<float>(y)));
  draw_grid(plot);
  if (points.empty()) return std::nullopt;

  int& held = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetItemID(), no_point);
  const int hovered = ImGui::IsItemHovered() ? point_under_pointer(plot, points) : no_point;
  const bool changed = follow_hand(plot, points, hovered, held);
  draw_curve(plot, points, held != no_point ? held : hovered);
  if (held == no_point) item_tooltip("Click to add a point, drag to move it, right-click to remove it.");
  return changed ? std::optional(kernels::format_curve(points)) : std::nullopt;
}

}  // namespace fuselab
