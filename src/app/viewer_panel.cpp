#include "app/viewer_panel.hpp"

#include <algorithm>
#include <cmath>

#include "app/units.hpp"
#include "app/widgets.hpp"

namespace fuselab {
namespace {

constexpr float wheel_step = 1.25F;

ImVec2 device_pixels(ImVec2 length) { return length * ImGui::GetIO().DisplayFramebufferScale; }

// A rounded label whose top left corner, or another `anchor`, lies at `position`.
ImRect draw_badge(ImVec2 position, ImVec2 anchor, std::string_view text, const TextStyle& style, ImU32 fill) {
  const ImVec2 size = ImFloor(text_size(text, style)) + px(20, 8);
  const ImVec2 corner = ImFloor(position - size * anchor);
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, fill, size.y / 2);
  draw_text(corner + size / 2, {0.5F, 0.5F}, text, style);
  return {corner, corner + size};
}

void draw_verdict(const Lab& lab, const ImRect& room, float middle) {
  std::string text =
      lab.error().empty() && lab.phase() != WorkPhase::settled ? "Verdict pending" : "No verdict";
  ImU32 colour = palette::dim;
  if (const std::optional<Difference> verdict = lab.verdict(); verdict && verdict->identical()) {
    text = room.GetWidth() > px(220) ? "Staged and fused: identical" : "identical";
    colour = palette::good;
  } else if (verdict) {
    text = counted(verdict->differing_pixels, "pixel") + " different, by up to " +
           format_param(verdict->max_abs);
    colour = palette::bad;
  }
  const TextStyle style{colour, Font::bold, small_text + 1};
  text = shortened(text, room.GetWidth() - px(20), style);
  const float half = text_size(text, style).x / 2 + px(10);
  const ImVec2 centre(std::max(std::min(middle, room.Max.x - half), room.Min.x + half), room.GetCenter().y);
  ImGui::ItemAdd(draw_badge(centre, {0.5F, 0.5F}, text, style, palette::tint(palette::panel, colour, 0.14F)),
                 0);
  item_tooltip("Both plans also run into float32, and every bit of the two results is compared.");
}

// A box of wrapped text that stands on `bottom`, which then moves up past it.
ImRect draw_banner(const ImRect& area, float& bottom, const std::string& text, ImU32 colour) {
  const float wrap = std::min(area.GetWidth() - px(60), px(720));
  const ImVec2 padding = px(14, 9);
  const ImVec2 size = ImGui::CalcTextSize(text.data(), text.data() + text.size(), false, wrap) + padding * 2;
  const ImVec2 corner = ImFloor(ImVec2(area.GetCenter().x - size.x / 2, bottom - size.y));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, corner + size, palette::tint(palette::panel, colour, 0.14F), px(7));
  list.AddRect(corner, corner + size, palette::tint(palette::panel, colour, 0.6F), px(7), 0, px(1));
  list.AddText(nullptr, 0, corner + padding, palette::text, text.data(), text.data() + text.size(), wrap);
  bottom = corner.y - px(8);
  return {corner, corner + size};
}

}  // namespace

ImVec2 ViewerPanel::picture_size() const {
  const std::optional<ShownPicture>& picture = display_.picture(Mode::fused);
  if (!picture) return pane_pixels_;
  return {static_cast<float>(picture->size.width), static_cast<float>(picture->size.height)};
}

float ViewerPanel::fitting_zoom() const {
  const ImVec2 ratio = pane_pixels_ / picture_size();
  const float zoom = std::min(ratio.x, ratio.y);
  return zoom < 1 ? zoom
                  : std::min(std::floor(zoom), largest_zoom);  // Whole zooms keep pixels equal in size.
}

ViewerPanel::Camera ViewerPanel::camera() const { return camera_.value_or(Camera{.zoom = fitting_zoom()}); }

void ViewerPanel::zoom_to(float zoom) { zoom_about({0, 0}, zoom); }

// The point of the picture that lies `from_middle` of the pane stays there.
void ViewerPanel::zoom_about(ImVec2 from_middle, float zoom) {
  const Camera before = camera();
  zoom = std::clamp(zoom, std::min(fitting_zoom() / 2, 1.0F), largest_zoom);
  const ImVec2 centre = before.centre + from_middle * (1 / before.zoom - 1 / zoom) / picture_size();
  camera_ = Camera{zoom, ImClamp(centre, {0, 0}, {1, 1})};
}

void ViewerPanel::draw(const ImRect& area) {
  begin_panel("viewer", area, {0, 0}, no_scrolling);
  const ImRect toolbar(area.Min, {area.Max.x, area.Min.y + px(38)});
  const ImRect well({area.Min.x, toolbar.Max.y}, area.Max);
  const float pane_width =
      lab_.settings().show_staged ? std::floor((well.GetWidth() - px(2)) / 2) : well.GetWidth();
  const ImVec2 pane = ImMax(ImVec2(pane_width, well.GetHeight()), {1, 1});
  pane_pixels_ = ImFloor(device_pixels(pane));

  if (lab_.view.mode >= ViewMode::grid && draw_sheet) {
    draw_sheet(lab_.view.mode, well);
  } else {
    if (lab_.settings().show_staged) draw_pane(Mode::staged, {well.Min, well.Min + pane});
    draw_pane(Mode::fused, {well.Max - pane, well.Max});
  }
  draw_messages(well);
  draw_toolbar(toolbar);
  ImGui::EndChild();
}

void ViewerPanel::draw_toolbar(const ImRect& area) {
  const float top = std::floor(area.GetCenter().y - ImGui::GetFrameHeight() / 2);
  ImGui::SetCursorScreenPos({area.Min.x + px(8), top});
  constexpr std::array titles{"Side by side", "Single", "Wipe", "Flip", "Difference", "Grid", "Sweep"};
  for (size_t i = 0; i < titles.size(); ++i) {
    const auto mode = static_cast<ViewMode>(i);
    if (i > 0) ImGui::SameLine(0, px(2));
    if (toggle_button(titles[i], lab_.view.mode == mode)) lab_.view.mode = mode;
    probe_.mark_last_item("button", titles[i]);
  }
  draw_view_choice();

  const float zoom_buttons = area.Max.x - button_width("Fit") - button_width("100%") - px(10);
  draw_verdict(lab_, {last_item().Max.x + px(8), area.Min.y, zoom_buttons - px(8), area.Max.y},
               area.GetCenter().x);

  ImGui::SetCursorScreenPos({zoom_buttons, top});
  if (toggle_button("Fit", !camera_)) fit();
  probe_.mark_last_item("button", "Fit");
  ImGui::SameLine(0, px(2));
  if (toggle_button("100%", camera_ && camera_->zoom == 1)) zoom_to(1);
  probe_.mark_last_item("button", "100%");
}

// Shows only when there is a choice: several outputs, or a way back from viewing another node.
void ViewerPanel::draw_view_choice() {
  const std::vector<std::string> outputs = lab_.graph().ids_of(output_filter);
  const std::optional<std::string> viewed = lab_.viewed();
  if (!viewed || (outputs.size() == 1 && outputs.front() == *viewed)) return;
  ImGui::SameLine(0, px(12));
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  probe_.mark("choice", "viewed", {corner, corner + ImVec2(px(150), ImGui::GetFrameHeight())});
  if (!begin_choice("##viewed", "View: " + *viewed, px(150))) return;
  for (const std::string& output : outputs) {
    ImGui::PushID(output.c_str());
    if (list_row(output, output == *viewed)) lab_.pinned = output;
    probe_.mark_last_item("option", output);
    ImGui::PopID();
  }
  ImGui::EndCombo();
}

void ViewerPanel::draw_pane(Mode view, const ImRect& area) {
  ImGui::SetCursorScreenPos(area.Min);
  ImGui::InvisibleButton(name_of(view), area.GetSize(),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle);
  probe_.mark_last_item("view", name_of(view));

  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (display_.picture(view)) {
    follow_mouse(area);
    list.AddImage(static_cast<ImTextureID>(painters_[view].texture()), area.Min, area.Max);
    const float density = ImGui::GetIO().DisplayFramebufferScale.x;
    const ImVec2 corner =
        ImFloor(pane_pixels_ / 2 - camera().centre * picture_size() * zoom() + ImVec2(0.5F, 0.5F));
    list.PushClipRect(area.Min, area.Max, true);
    if (draw_overlay)
      draw_overlay(
          {true, view, display_.picture(view)->size, area, area.Min + corner / density, zoom() / density});
    list.PopClipRect();
  } else {
    list.AddRectFilled(area.Min, area.Max, palette::well);
    draw_text(area.GetCenter(), {0.5F, 0.5F}, lab_.error().empty() ? "Loading..." : "No picture",
              {palette::faint});
  }

  std::string title = view == Mode::fused ? "Fused" : "Staged";
  if (const std::optional<Timing>& timing = lab_.results().timings[view]) {
    title += "  ·  " + counted(timing->report.kernels.size(), "kernel");
  }
  draw_badge(area.Min + px(8, 8), {0, 0}, title, {palette::text, Font::regular, small_text + 1},
             IM_COL32(20, 22, 26, 210));
}

void ViewerPanel::follow_mouse(const ImRect& pane) {
  const ImGuiIO& io = ImGui::GetIO();
  const ImVec2 from_middle = device_pixels(io.MousePos - pane.GetCenter());
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    zoom_about(from_middle, zoom() * std::pow(wheel_step, io.MouseWheel));
  }
  if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
    camera_ ? fit() : zoom_about(from_middle, 1);
  } else if (ImGui::IsItemActive() && !ImGui::IsItemActivated() && io.MouseDelta != ImVec2(0, 0)) {
    const Camera before = camera();
    const ImVec2 centre = before.centre - device_pixels(io.MouseDelta) / before.zoom / picture_size();
    camera_ = Camera{before.zoom, ImClamp(centre, {0, 0}, {1, 1})};
  }
}

void ViewerPanel::draw_messages(const ImRect& area) {
  float bottom = area.Max.y - px(12);
  if (const std::string error = lab_.error(); !error.empty()) {
    const bool has_picture = display_.picture(Mode::fused).has_value();
    draw_banner(area, bottom, error + (has_picture ? "\nThis is the last good picture." : ""),
                palette::warning);
  }
  if (!lab_.message) return;
  const ImRect banner =
      draw_banner(area, bottom, lab_.message->text + (lab_.message->until ? "" : "\nClick to dismiss."),
                  lab_.message->is_error ? palette::bad : palette::good);
  probe_.mark("banner", "message", banner);
  if (ImGui::IsMouseHoveringRect(banner.Min, banner.Max) && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
    lab_.message.reset();
  }
}

void ViewerPanel::paint() {
  const Camera now = camera();
  const ImVec2 corner =
      ImFloor(pane_pixels_ / 2 - now.centre * picture_size() * now.zoom + ImVec2(0.5F, 0.5F));
  const Placement placement{
      {static_cast<int>(pane_pixels_.x), static_cast<int>(pane_pixels_.y)}, corner.x, corner.y, now.zoom};
  for (const Mode view : both_modes) {
    const std::optional<ShownPicture>& picture = display_.picture(view);
    if (picture && (view == Mode::fused || lab_.settings().show_staged))
      painters_[view].paint(*picture, placement);
  }
}

}  // namespace fuselab
