#include "app/workspace.hpp"

#include <algorithm>
#include <utility>

#include "app/params_panel.hpp"
#include "app/status_bar.hpp"
#include "app/timings_panel.hpp"
#include "app/widgets.hpp"

namespace fuselab {
namespace {

// A line between panels that can be dragged. Returns where the pointer is while it is.
std::optional<float> splitter(const char* id, const ImRect& gap, ImGuiAxis axis) {
  ImGui::SetCursorScreenPos(gap.Min);
  ImGui::InvisibleButton(id, ImMax(gap.GetSize(), {1, 1}));
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
    ImGui::SetMouseCursor(axis == ImGuiAxis_X ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    ImGui::GetWindowDrawList()->AddRectFilled(gap.Min, gap.Max, palette::outline);
  }
  const bool dragged = ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1);
  return dragged ? std::optional(ImGui::GetMousePos()[axis]) : std::nullopt;
}

void draw_rule(float left, float right, float y) {
  ImGui::GetWindowDrawList()->AddRectFilled({left, y}, {right, y + px(1)}, palette::line);
}

}  // namespace

Workspace::Workspace(Lab& lab, const Display& display, FileCommands& files, Probe& probe)
    : lab_(lab),
      display_(display),
      files_(files),
      probe_(probe),
      viewer_(lab, display, probe),
      canvas_(lab, probe) {}

bool Workspace::take_screenshot_request() { return std::exchange(screenshot_asked_, false); }

void Workspace::draw() {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, px(9, 7));
  ImGui::Begin("workspace", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_MenuBar | no_scrolling);
  const float top = ImGui::GetCurrentWindow()->MenuBarRect().Max.y, bottom = size.y - px(26);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(14, 8));
  draw_menu_bar({file_menu(), edit_menu(), view_menu()}, lab_.document, probe_);
  ImGui::PopStyleVar(2);

  draw_rule(0, size.x, top);
  draw_panels({0, top + px(1), size.x, bottom});
  draw_rule(0, size.x, bottom);
  draw_status_bar({0, bottom + px(1), size.x, size.y}, lab_, display_, viewer_.zoom());
  files_.draw_dialogs();
  ImGui::End();

  // So a drag, however long, is one step of undo.
  if (!ImGui::IsAnyItemActive()) lab_.document.commit();
}

void Workspace::draw_panels(const ImRect& area) {
  const float gap = px(4);
  const float side_left = area.Max.x - std::floor(std::min(std::max(area.GetWidth() * side_share_, px(330)),
                                                           area.GetWidth() / 2));
  const float canvas_top = area.Max.y - std::floor(area.GetHeight() * canvas_share_);
  const float timings_top = area.Min.y + std::floor(std::min(params_height_, area.GetHeight() * 0.55F));

  // Parameters come first: a click elsewhere must end the typing of a value before it selects another node.
  const float needed =
      draw_params_panel({side_left, area.Min.y, area.Max.x, timings_top}, lab_, files_, probe_);
  if (std::exchange(params_height_, needed) != needed) WindowSystem::wake();
  draw_rule(side_left, area.Max.x, timings_top);
  draw_timings_panel({side_left, timings_top + px(1), area.Max.x, area.Max.y}, lab_);
  canvas_.draw({area.Min.x, canvas_top, side_left - gap, area.Max.y});
  viewer_.draw({area.Min.x, area.Min.y, side_left - gap, canvas_top - gap});

  ImGui::GetWindowDrawList()->AddRectFilled({side_left - gap, area.Min.y},
                                            {side_left - gap + px(1), area.Max.y}, palette::line);
  if (const auto x = splitter("side", {side_left - gap, area.Min.y, side_left, area.Max.y}, ImGuiAxis_X)) {
    side_share_ = (area.Max.x - *x) / area.GetWidth();
  }
  if (const auto y = splitter("canvas height", {area.Min.x, canvas_top - gap, side_left - gap, canvas_top},
                              ImGuiAxis_Y)) {
    canvas_share_ = std::clamp((area.Max.y - *y) / area.GetHeight(), 0.1F, 0.75F);
  }
}

Command Workspace::file_menu() {
  Command example_menu{"Examples"};
  for (const Example& example : examples()) {
    example_menu.children.push_back({example.title, 0, [this, example] { files_.open_example(example); }});
  }
  return {.title = "File",
          .children = {
              {"Open image...", ImGuiMod_Ctrl | ImGuiKey_I, [this] { files_.open_image(); }},
              {"Open graph...", ImGuiMod_Ctrl | ImGuiKey_O, [this] { files_.open_graph(); }},
              example_menu,
              {},
              {"Save graph", ImGuiMod_Ctrl | ImGuiKey_S, [this] { files_.save(); }},
              {"Save graph as...", ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_S, [this] { files_.save_as(); }},
              {"Export image...", ImGuiMod_Ctrl | ImGuiKey_E, [this] { files_.export_image(); }},
              {"Save screenshot", ImGuiKey_F12, [this] { screenshot_asked_ = true; }},
              {},
              {"Quit", ImGuiMod_Ctrl | ImGuiKey_Q, [this] { files_.quit(); }},
          }};
}

Command Workspace::edit_menu() {
  Document& document = lab_.document;
  const Node* node = lab_.selected_node();
  const bool selected = node != nullptr, linear = lab_.graph().space == Space::linear;
  return {.title = "Edit",
          .children = {
              {"Undo", ImGuiMod_Ctrl | ImGuiKey_Z, [&] { document.undo(); }, document.can_undo()},
              {"Redo", ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_Z, [&] { document.redo(); },
               document.can_redo()},
              {},
              {"Add node...", ImGuiKey_A, [this] { canvas_.open_filter_menu(); }},
              {"Bypass node", ImGuiKey_B, [this] { canvas_.bypass_selected(); }, selected,
               selected && node->bypass},
              {"Delete node", ImGuiKey_Delete, [this] { canvas_.delete_selected(); }, selected},
              {"Arrange nodes", ImGuiKey_L, [this] { canvas_.arrange(); }},
              {},
              {"Filter in linear light", 0,
               [this, linear] { lab_.graph().space = linear ? Space::stored : Space::linear; }, true, linear},
          }};
}

Command Workspace::view_menu() {
  const bool selected = lab_.selected_node() != nullptr;
  return {.title = "View",
          .children = {
              {"Staged beside fused", ImGuiKey_S, [this] { lab_.show_staged = !lab_.show_staged; }, true,
               lab_.show_staged},
              {"View selected node", ImGuiKey_V, [this] { canvas_.view_selected(); }, selected,
               selected && lab_.selected == lab_.viewed()},
              {},
              {"Fit picture", ImGuiKey_F, [this] { viewer_.fit(); }},
              {"Zoom to 100%", ImGuiKey_1, [this] { viewer_.zoom_to(1); }},
              {"Zoom in", ImGuiKey_Equal, [this] { viewer_.zoom_to(viewer_.zoom() * 2); }},
              {"Zoom out", ImGuiKey_Minus, [this] { viewer_.zoom_to(viewer_.zoom() / 2); }},
              {},
              {"Frame all nodes", ImGuiKey_Home, [this] { canvas_.frame_all(); }},
          }};
}

}  // namespace fuselab
