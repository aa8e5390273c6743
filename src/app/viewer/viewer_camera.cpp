// The viewer's geometry, and what the mouse does to it.
#include <algorithm>
#include <cmath>

#include "app/viewer/viewer_panel.hpp"

namespace fuselab {
namespace {

constexpr float wheel_step = 1.25F;

ImVec2 device_pixels(ImVec2 length) { return length * ImGui::GetIO().DisplayFramebufferScale; }

ImVec2 centre_of(const ViewState& view) {
  return view.zoom ? ImVec2(view.centre.x, view.centre.y) : ImVec2(0.5F, 0.5F);
}

Position within_picture(ImVec2 share) { return {ImSaturate(share.x), ImSaturate(share.y)}; }

}  // namespace

ImVec2 ViewerPanel::picture_size() const {
  const std::optional<ShownPicture>& picture = display_.picture(Pane::b);
  return picture ? ImVec2(picture->size.width, picture->size.height) : pane_pixels_;
}

float ViewerPanel::fitting_zoom() const {
  const ImVec2 ratio = pane_pixels_ / picture_size();
  const float zoom = std::min(ratio.x, ratio.y);
  // Whole zooms keep pixels equal in size.
  return zoom < 1 ? zoom : std::min(std::floor(zoom), largest_zoom);
}

// Within a pane, in device pixels.
ImVec2 ViewerPanel::picture_corner() const {
  return ImFloor(pane_pixels_ / 2 - centre_of(lab_.view) * picture_size() * zoom() + ImVec2(0.5F, 0.5F));
}

// A picture of another size is scaled to cover B.
Placement ViewerPanel::placement_of(Size size) const {
  const auto whole_pixels = [](ImVec2 sides) {
    return Size{static_cast<int>(sides.x), static_cast<int>(sides.y)};
  };
  const ImVec2 corner = picture_corner();
  return {whole_pixels(pane_pixels_), corner.x, corner.y,
          static_cast<float>(zoom() * relative_pixel_size(size, whole_pixels(picture_size())))};
}

ShownPane ViewerPanel::shown_in(const Slot& slot, Size size) const {
  const ViewSource& source = lab_.view.source(slot.pane);
  const float density = device_pixels({1, 1}).x;
  return {is_viewed_node(lab_, source),
          source.mode,
          size,
          slot.shown,
          slot.frame.Min + picture_corner() / density,
          placement_of(size).zoom / density};
}

// Where B's pixels would lie in any slot. The region, the profile and the pointer count those.
ShownPane ViewerPanel::frame_in(const Slot& slot) const {
  return shown_in(slot, {static_cast<int>(picture_size().x), static_cast<int>(picture_size().y)});
}

// The point of the picture that lies `from_middle` of the pane stays there.
void ViewerPanel::zoom_about(ImVec2 from_middle, float wanted) {
  wanted = std::clamp(wanted, std::min(fitting_zoom() / 2, 1.0F), largest_zoom);
  lab_.view.centre =
      within_picture(centre_of(lab_.view) + from_middle * (1 / zoom() - 1 / wanted) / picture_size());
  lab_.view.zoom = wanted;
}

void ViewerPanel::lay_out(const ImRect& well) {
  const ViewState& view = lab_.view;
  const bool is_split = view.mode == ViewMode::side_by_side;
  const float width = is_split ? std::floor((well.GetWidth() - px(2)) / 2) : well.GetWidth();
  const ImVec2 sides = ImMax(ImVec2(width, well.GetHeight()), {1, 1});
  pane_pixels_ = ImFloor(device_pixels(sides));
  const ImRect left(well.Min, well.Min + sides), right(well.Max - sides, well.Max);
  if (is_split) {
    slots_ = {{Pane::a, left, left}, {Pane::b, right, right}};
  } else if (view.mode == ViewMode::wipe) {
    const float x = std::floor(ImLerp(left.Min.x, left.Max.x, view.wipe));
    slots_ = {{Pane::a, left, {left.Min, {x, left.Max.y}}}, {Pane::b, left, {{x, left.Min.y}, left.Max}}};
  } else {
    slots_ = {{view.mode == ViewMode::flip && view.flipped_to_a ? Pane::a : Pane::b, left, left}};
  }
}

void ViewerPanel::follow_mouse(const Slot& slot) {
  ViewState& view = lab_.view;
  const ImGuiIO& io = ImGui::GetIO();
  ImGui::SetCursorScreenPos(slot.frame.Min);
  ImGui::SetNextItemAllowOverlap();
  ImGui::InvisibleButton(letter_of(slot.pane), slot.frame.GetSize(), ImGuiButtonFlags_MouseButtonMask_);
  if (!display_.picture(Pane::b)) return;
  // An item that titles may overlap counts as hovered only in its second frame under the pointer.
  const ImGuiContext& gui = *ImGui::GetCurrentContext();
  if (gui.HoveredId == ImGui::GetItemID() && gui.HoveredIdPreviousFrame != gui.HoveredId)
    WindowSystem::wake();

  const bool hovered = ImGui::IsItemHovered(), left_button = ImGui::IsMouseDown(ImGuiMouseButton_Left);
  const bool on_wipe =
      view.mode == ViewMode::wipe && std::abs(io.MousePos.x - slots_.front().shown.Max.x) < px(10);
  if (ImGui::IsItemActivated()) {
    const bool selects =
        (left_button && (selecting_ || io.KeyShift)) || ImGui::IsMouseDown(ImGuiMouseButton_Right);
    gesture_ = selects ? Gesture::select : (on_wipe && left_button ? Gesture::wipe : Gesture::pan);
  }
  if (ImGui::IsItemActive() ? gesture_ == Gesture::wipe : hovered && on_wipe) {
    ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  }

  const ImVec2 from_middle = device_pixels(io.MousePos - slot.frame.GetCenter());
  if (hovered && io.MouseWheel != 0) zoom_about(from_middle, zoom() * std::pow(wheel_step, io.MouseWheel));
  const bool moves = ImGui::IsItemActive() && !ImGui::IsItemActivated() && io.MouseDelta != ImVec2(0, 0);
  if (gesture_ == Gesture::select) {
    follow_selection(frame_in(slot));
  } else if (gesture_ == Gesture::wipe) {
    if (moves) view.wipe = ImSaturate((io.MousePos.x - slot.frame.Min.x) / slot.frame.GetWidth());
  } else if (hovered && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
    view.zoom ? fit_picture(view) : zoom_about(from_middle, 1);
  } else if (moves) {
    view.centre = within_picture(centre_of(view) - device_pixels(io.MouseDelta) / zoom() / picture_size());
    view.zoom = zoom();
  } else if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
             io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] < 9 && view.tab == Tab::analysis) {
    view.profile = within_picture(frame_in(slot).in_picture(io.MousePos) / picture_size());
  }
  if (hovered) pointer_ = frame_in(slot).in_picture(io.MousePos);
}

// The region holds the pixels under both ends of the drag. A click selects none.
void ViewerPanel::follow_selection(const ShownPane& frame) {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemDeactivated()) {
    lab_.view.region = std::exchange(selection_, std::nullopt);
    selecting_ = false;
  }
  const int button =
      ImGui::IsMouseDown(ImGuiMouseButton_Left) ? ImGuiMouseButton_Left : ImGuiMouseButton_Right;
  if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(button, 3)) return;
  const auto pixel_under = [&](ImVec2 point) {
    const ImVec2 pixel = ImClamp(frame.in_picture(point), {0, 0}, picture_size() - ImVec2(1, 1));
    const auto x = static_cast<int>(pixel.x), y = static_cast<int>(pixel.y);
    return Rect{x, y, x + 1, y + 1};
  };
  selection_ = hull(pixel_under(io.MouseClickedPos[button]), pixel_under(io.MousePos));
}

}  // namespace fuselab
