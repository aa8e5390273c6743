#include "app/viewer_toolbar.hpp"

#include <algorithm>
#include <cmath>

#include "app/pixel_labels.hpp"
#include "app/score_bar.hpp"
#include "app/units.hpp"

namespace fuselab {
namespace {

constexpr std::array mode_titles{"Side by side", "Single", "Wipe", "Flip", "Difference", "Grid", "Sweep"};
constexpr float view_choice_width = 150;

template <class Enum>
void advance(Enum& value, size_t count) {
  value = static_cast<Enum>((static_cast<size_t>(value) + 1) % count);
}

template <class Enum>
void draw_buttons(std::span<const char* const> titles, Enum& value, const char* kind, Probe& probe) {
  for (size_t i = 0; i < titles.size(); ++i) {
    if (i > 0) ImGui::SameLine(0, px(2));
    if (toggle_button(titles[i], value == static_cast<Enum>(i))) value = static_cast<Enum>(i);
    probe.mark_last_item(kind, titles[i]);
  }
}

template <class Enum>
void draw_list(const char* name, std::span<const char* const> titles, Enum& value, float width,
               Probe& probe) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  probe.mark("choice", name, {corner, corner + ImVec2(width, ImGui::GetFrameHeight())});
  if (!begin_choice((std::string("##") + name).c_str(), titles[static_cast<size_t>(value)], width)) return;
  for (size_t i = 0; i < titles.size(); ++i) {
    if (ImGui::Selectable(titles[i], value == static_cast<Enum>(i))) value = static_cast<Enum>(i);
    probe.mark_last_item("option", titles[i]);
  }
  ImGui::EndCombo();
}

bool has_gain(DifferenceKind kind) {
  return kind == DifferenceKind::absolute || kind == DifferenceKind::signed_gap;
}

void scale_gain(ViewState& view, float factor) {
  view.gain = std::clamp(view.gain * factor, 1.0F, largest_gain);
}

void draw_verdict(const Lab& lab, const ImRect& room, float middle) {
  if (room.GetWidth() < px(60)) return;
  std::string text =
      lab.error().empty() && lab.phase() != WorkPhase::settled ? "Verdict pending" : "No verdict";
  ImU32 colour = palette::dim;
  if (const std::optional<Difference> verdict = lab.verdict(); verdict && verdict->identical()) {
    text = room.GetWidth() > px(220) ? "Staged and fused: identical" : "fused = staged";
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
  item_tooltip(
      "Both plans of the viewed node also run into float32, and every bit of the two results is compared.");
}

// There is one with several outputs, or as a way back from viewing another node.
bool has_view_choice(const Lab& lab) {
  const std::vector<std::string> outputs = lab.graph().ids_of(output_filter);
  return lab.viewed() && (outputs.size() != 1 || outputs.front() != lab.viewed());
}

void draw_view_choice(Lab& lab, Probe& probe) {
  const std::string viewed = lab.viewed().value_or("");
  ImGui::SameLine(0, px(12));
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  probe.mark("choice", "viewed", {corner, corner + ImVec2(px(view_choice_width), ImGui::GetFrameHeight())});
  if (!begin_choice("##viewed", "View: " + viewed, px(view_choice_width))) return;
  for (const std::string& output : lab.graph().ids_of(output_filter)) {
    ImGui::PushID(output.c_str());
    if (list_row(output, output == viewed)) lab.pinned = output;
    probe.mark_last_item("option", output);
    ImGui::PopID();
  }
  ImGui::EndCombo();
}

void draw_look_popup(ViewState& view, Probe& probe) {
  if (toggle_button("Display", needs_floats(view) || view.channel != ShownChannel::all))
    ImGui::OpenPopup("look");
  probe.mark_last_item("button", "Display");
  item_tooltip(
      "Channels, exposure and marks. They change what you see, and nothing that is scored or exported.");
  ImGui::SetNextWindowPos(last_item().GetBR() + px(0, 4), ImGuiCond_Always, {1, 0});
  if (!ImGui::BeginPopup("look")) return;
  label("Channel", note_style);
  draw_buttons(channel_titles, view.channel, "show", probe);
  const float width = last_item().Max.x - ImGui::GetCursorScreenPos().x;
  label("Exposure: " + format_fixed(view.exposure, 1) + " stops", note_style);
  ImGui::PushStyleColor(ImGuiCol_FrameBg, palette::hovered);
  ImGui::SetNextItemWidth(width - button_width("Reset") - px(6));
  if (ImGui::SliderFloat("##exposure", &view.exposure, -largest_exposure, largest_exposure, "",
                         ImGuiSliderFlags_NoInput)) {
    view.exposure = std::round(view.exposure * 10) / 10;
  }
  ImGui::SameLine(0, px(6));
  if (ImGui::Button("Reset")) view.exposure = 0;
  ImGui::Checkbox("Mark clipping", &view.mark_clipping);
  probe.mark_last_item("check", "Mark clipping");
  ImGui::Checkbox("Mark NaN and infinity", &view.mark_nan);
  ImGui::Checkbox("Values in the file's counts", &view.counts);
  probe.mark_last_item("check", "counts");
  ImGui::PopStyleColor();
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

Command snapshots_menu(ViewState& view) {
  Command menu{"Remove a snapshot"};
  for (const PinnedGraph& pinned : view.snapshots) {
    const auto remove = [&view, name = pinned.name] {
      std::erase_if(view.snapshots, [&](const PinnedGraph& other) { return other.name == name; });
      for (const Pane pane : both_panes) {
        ViewSource& source = view.source(pane);
        if (source.kind == ViewSource::Kind::snapshot && source.name == name)
          source = ViewState().source(pane);
      }
    };
    menu.children.push_back({.title = pinned.name, .run = remove, .detail = "of " + pinned.node});
  }
  return menu;
}

}  // namespace

void draw_viewer_toolbar(const ImRect& area, Lab& lab, Probe& probe) {
  ViewState& view = lab.view;
  const float top = std::floor(area.GetCenter().y - ImGui::GetFrameHeight() / 2);
  const float right =
      area.Max.x - button_width("Display") - button_width("Fit") - button_width("100%") - px(20);
  const bool with_choice = has_view_choice(lab) && area.GetWidth() > px(480);
  float needed = px(130) + (with_choice ? px(view_choice_width + 12) : 0);
  for (const char* title : mode_titles) needed += button_width(title) + px(2);

  ImGui::SetCursorScreenPos({area.Min.x + px(8), top});
  if (area.Min.x + needed < right) {
    draw_buttons(mode_titles, view.mode, "button", probe);
  } else {
    draw_list("mode", mode_titles, view.mode, px(120), probe);
  }
  if (with_choice) draw_view_choice(lab, probe);
  draw_verdict(lab, {last_item().Max.x + px(6), area.Min.y, right - px(4), area.Max.y}, area.GetCenter().x);

  ImGui::SetCursorScreenPos({right, top});
  ImGui::BeginDisabled(view.is_sheet());
  draw_look_popup(view, probe);
  ImGui::SameLine(0, px(10));
  if (toggle_button("Fit", !view.zoom)) fit_picture(view);
  probe.mark_last_item("button", "Fit");
  ImGui::SameLine(0, px(2));
  if (toggle_button("100%", view.zoom == 1)) view.zoom = 1;
  probe.mark_last_item("button", "100%");
  ImGui::EndDisabled();
}

void draw_difference_legend(const ImRect& area, ViewState& view, std::optional<float> largest_difference,
                            double full_scale, Probe& probe) {
  ImGui::GetWindowDrawList()->AddRectFilled(area.GetBL() - px(0, 1), area.Max, palette::line);
  const float side = ImGui::GetFrameHeight(), middle = area.GetCenter().y;
  ImGui::SetCursorScreenPos({area.Min.x + px(8), std::floor(middle - side / 2)});
  draw_list("difference", difference_titles, view.difference, px(120), probe);
  float left = area.Min.x + px(140);
  if (has_gain(view.difference)) {
    ImGui::SameLine(0, px(8));
    if (ImGui::Button("-", {side, side})) scale_gain(view, 0.5F);
    item_tooltip("Halves the gain.");
    draw_text({last_item().Max.x + px(24), middle}, {0.5F, 0.5F}, "×" + format_digits(view.gain, 4),
              number_style);
    ImGui::SameLine(0, px(48));
    if (ImGui::Button("+", {side, side})) scale_gain(view, 2);
    item_tooltip("Doubles the gain.");
    left = last_item().Max.x + px(12);
  }

  constexpr std::array meanings{"|B - A| of each channel", "B - A, mean of channels",
                                "|B - A|, largest channel", "Local SSIM: dark is alike",
                                "Visible error: dark is alike"};
  std::string meaning = meanings.at(static_cast<size_t>(view.difference));
  const bool is_gap = view.difference <= DifferenceKind::amplified;
  if (is_gap && full_scale > 1) meaning += ", in counts";
  if (view.luma) meaning += " (luma)";
  if (is_gap && largest_difference == 0) meaning = "No finite value differs";
  const float right = area.Max.x - px(12), room = right - left;
  const float ramp_end =
      left + std::min(room, std::clamp(room - text_size(meaning, note_style).x - px(16), px(150), px(320)));
  draw_ramp({left, area.Min.y, ramp_end, area.Max.y}, difference_look(view, largest_difference.value_or(0)),
            is_gap ? full_scale : 1);
  if (right - ramp_end < px(60)) return;
  draw_text({ramp_end + px(16), middle}, {0, 0.5F}, shortened(meaning, right - ramp_end - px(15), note_style),
            note_style);
}

Command compare_menu(Lab& lab, FileCommands& files, bool& selecting, bool space_is_taken) {
  ViewState& view = lab.view;
  // A second press goes back to B alone.
  const auto layout = [&](ViewMode mode, ImGuiKey key) {
    return Command{mode_titles.at(static_cast<size_t>(mode)),
                   {key},
                   [&view, mode] { view.mode = view.mode == mode ? ViewMode::single : mode; },
                   true,
                   view.mode == mode};
  };
  const auto flip = [&] {
    view.flipped_to_a = std::exchange(view.mode, ViewMode::flip) != ViewMode::flip || !view.flipped_to_a;
  };
  const auto difference = [&] {
    if (std::exchange(view.mode, ViewMode::difference) == ViewMode::difference) {
      advance(view.difference, difference_titles.size());
    }
  };
  const auto pin = [&] {
    const std::optional<ViewSource> pinned = pin_snapshot(lab);
    if (!pinned) return;
    view.a = *pinned;
    if (view.mode == ViewMode::single) view.mode = ViewMode::side_by_side;
    lab.say("A keeps the graph as it is now, as " + pinned->name + ". Go on editing to compare.");
  };
  const auto select = [&] {
    selecting = !selecting && !view.region;
    view.region.reset();
  };
  const bool is_flipping = view.mode == ViewMode::flip, is_difference = view.mode == ViewMode::difference;
  const bool can_gain = is_difference && has_gain(view.difference);
  return {.title = "Compare",
          .children = {
              {"Choose a reference...", {ImGuiMod_Ctrl | ImGuiKey_R}, [&] { choose_reference(lab, files); }},
              {"Remove the reference", {}, [&] { set_reference(view, {}); }, !view.reference.empty()},
              {"Pin a snapshot as A", {ImGuiKey_P}, pin},
              snapshots_menu(view),
              {"Swap A and B", {}, [&] { std::swap(view.a, view.b); }},
              {},
              layout(ViewMode::side_by_side, ImGuiKey_S),
              layout(ViewMode::wipe, ImGuiKey_W),
              {"Flip between A and B", {ImGuiKey_Space}, flip, is_flipping || !space_is_taken, is_flipping},
              {"Difference, or its next kind", {ImGuiKey_D}, difference, true, is_difference},
              {"Double the gain", {ImGuiKey_RightBracket}, [&] { scale_gain(view, 2); }, can_gain},
              {"Halve the gain", {ImGuiKey_LeftBracket}, [&] { scale_gain(view, 0.5F); }, can_gain},
              {},
              {view.region ? "Clear the region" : "Select a region", {ImGuiKey_R}, select, true, selecting},
              switch_for("Score luma only", {}, view.luma),
              {"Histogram and profile",
               {ImGuiKey_H},
               [&] { view.tab = view.tab == Tab::analysis ? Tab::graph : Tab::analysis; },
               true,
               view.tab == Tab::analysis},
          }};
}

std::vector<Command> look_commands(ViewState& view) {
  const auto expose = [&view](float stops) {
    return [&view, stops] {
      view.exposure =
          std::clamp(std::round(2 * view.exposure) / 2 + stops, -largest_exposure, largest_exposure);
    };
  };
  return {
      {"Next channel", {ImGuiKey_C}, [&] { advance(view.channel, channel_titles.size()); }},
      {"Raise the exposure", {ImGuiKey_E}, expose(0.5F)},
      {"Lower the exposure", {ImGuiMod_Shift | ImGuiKey_E}, expose(-0.5F)},
      switch_for("Mark clipping", {ImGuiMod_Shift | ImGuiKey_C}, view.mark_clipping),
      switch_for("Mark NaN and infinity", {ImGuiMod_Shift | ImGuiKey_N}, view.mark_nan),
      switch_for("Values in the file's counts", {}, view.counts),
  };
}

}  // namespace fuselab
