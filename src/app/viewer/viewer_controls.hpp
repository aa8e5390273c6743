// What the viewer's toolbar, its menus and the bars under its pictures share.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "app/document/view_state.hpp"
#include "app/probe.hpp"
#include "app/widgets/widgets.hpp"

namespace fuselab {

inline constexpr std::array mode_titles{"Side by side", "Single", "Wipe", "Flip",
                                        "Difference",   "Grid",   "Sweep"};

// A drop-down list of an enum's values.
template <class Enum>
void draw_enum_list(const char* name, std::span<const char* const> titles, Enum& value, float width,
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

inline bool has_gain(DifferenceKind kind) {
  return kind == DifferenceKind::absolute || kind == DifferenceKind::signed_gap;
}

inline void scale_gain(ViewState& view, float factor) {
  view.gain = std::clamp(view.gain * factor, 1.0F, largest_gain);
}

// Clears the region if there is one. Otherwise it starts or ends the wait for a drag that selects one.
inline void toggle_region(ViewState& view, bool& selecting) {
  selecting = !selecting && !view.region;
  view.region.reset();
}

}  // namespace fuselab
