#include "app/params/text_controls.hpp"

#include <imgui_stdlib.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/params/curve_editor.hpp"
#include "app/widgets/units.hpp"
#include "app/widgets/widgets.hpp"
#include "core/error.hpp"
#include "graph/node_params.hpp"
#include "graph/spelling.hpp"
#include "host/kernel_grid.hpp"

namespace fuselab {
namespace {

using kernels::KernelGrid;
using kernels::TextForm;

constexpr int widest_grid = 15;  // A larger one is edited as text alone.

// What is being typed, which the graph holds only while it is right. There is one keyboard, so one draft.
struct Draft {
  ImGuiID field = 0;
  std::string text;
} draft;

std::optional<KernelGrid> grid_in(const std::string& text) {
  try {
    return kernels::parse_kernel(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// With a ring of zeros more, or with its outer ring less, on each axis that has one to lose.
KernelGrid regrown(const KernelGrid& grid, int rings) {
  const int across = grid.width + 2 * rings > 0 ? rings : 0, down = grid.height + 2 * rings > 0 ? rings : 0;
  KernelGrid result{grid.width + 2 * across, grid.height + 2 * down, {}};
  for (int y = -down; y < grid.height + down; ++y) {
    for (int x = -across; x < grid.width + across; ++x) {
      result.weights.push_back(x >= 0 && x < grid.width && y >= 0 && y < grid.height ? grid.at(x, y) : 0);
    }
  }
  return result;
}

class TextControl {
 public:
  TextControl(Lab& lab, Probe& probe, Node& node, const ParamSpec& param)
      : lab_(lab), probe_(probe), node_(node), param_(param), text_(format_value(param_value(node, param))) {}

  void draw_kernel() {
    if (const std::optional<KernelGrid> grid = grid_in(text_)) {
      if (std::max(grid->width, grid->height) <= widest_grid) draw_cells(*grid);
      draw_grid_buttons(*grid);
    }
    draw_line();
  }

  void draw_curve() {
    if (const std::optional<std::string> moved = draw_curve_editor(text_)) set(*moved);
    probe_.mark_last_item("curve", param_.name);
    if (ImGui::IsItemActive()) lab_.dragged = node_.id;
    draw_line();
  }

  void draw_code() {
    const TextStyle style = number_style;
    resume_draft();
    const size_t lines = wrapped(text_, ImGui::GetContentRegionAvail().x - px(32), 12, style).size();
    const float height = px(style.size) * static_cast<float>(std::max<size_t>(lines + 1, 4)) + px(10);
    follow_typing([&] {
      ImGui::InputTextMultiline("##text", &text_, {-FLT_MIN, height}, ImGuiInputTextFlags_WordWrap);
    });
  }

  void draw_colour() {
    std::array<float, 3> colour{};
    if (const std::optional<KernelGrid> grid = grid_in(text_)) {
      for (int c = 0; c < 3; ++c)
        colour.at(c) = static_cast<float>(grid->at(std::min(c, grid->width - 1), 0));
    }
    const ImVec4 swatch(colour[0], colour[1], colour[2], 1);
    if (ImGui::ColorButton("##swatch", swatch, ImGuiColorEditFlags_NoTooltip, {px(56), 0}))
      ImGui::OpenPopup("picker");
    probe_.mark_last_item("swatch", param_.name);
    if (ImGui::IsPopupOpen("picker"))
      ImGui::SetNextWindowPos(
          ImMin(last_item().GetBL() + px(0, 4), ImGui::GetIO().DisplaySize - px(270, 300)));
    if (ImGui::BeginPopup("picker")) {
      ImGui::SetNextItemWidth(px(240));
      constexpr ImGuiColorEditFlags flags =
          ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview |
          ImGuiColorEditFlags_DisplayRGB | ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions;
      if (ImGui::ColorPicker3("##picker", colour.data(), flags)) {
        const auto rounded = [](float value) { return std::round(value * 1000.0) / 1000; };
        set(format_kernel(KernelGrid{3, 1, {rounded(colour[0]), rounded(colour[1]), rounded(colour[2])}}));
      }
      probe_.mark_last_item("picker", param_.name);
      if (ImGui::IsItemActive() && ImGui::IsAnyMouseDown()) lab_.dragged = node_.id;
      if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
      ImGui::EndPopup();
    }
    ImGui::SameLine();
    draw_line();
  }

  // A path is not checked as it is typed, as that would read files.
  void draw_path(FileCommands& files) {
    ImGui::SetNextItemWidth(-button_width("Browse...") - px(8));
    ImGui::InputTextWithHint("##text", "No file", &text_, ImGuiInputTextFlags_ElideLeft);
    probe_.mark_last_item("field", param_.name);
    if (ImGui::IsItemDeactivatedAfterEdit()) finish(text_);
    ImGui::SameLine();
    if (ImGui::Button("Browse...")) files.choose_file_for(node_, param_);
    probe_.mark_last_item("browse", param_.name);
  }

 private:
  [[nodiscard]] bool accepts(const std::string& text) const {
    return bad_value_message(param_, text).empty();
  }

  void set(const std::string& text) {
    text_ = text;
    if (param_value(node_, param_) != ParamValue(text)) set_text(node_, param_, text);
  }

  void finish(const std::string& text) {
    set(text);
    lab_.document.commit();
  }

  void draw_line() {
    resume_draft();
    ImGui::SetNextItemWidth(-FLT_MIN);
    follow_typing([&] { ImGui::InputText("##text", &text_); });
  }

  void resume_draft() {
    if (draft.field == ImGui::GetID("##text")) text_ = draft.text;
  }

  // The picture follows the text whenever that is right. Wrong text is kept too, once the field is left.
  void follow_typing(const auto& draw_field) {
    const ImGuiID field = ImGui::GetID("##text");
    ImGui::PushFont(font_of(number_style.font), number_style.size);
    draw_field();
    ImGui::PopFont();
    probe_.mark_last_item("field", param_.name);
    if (ImGui::IsKeyPressed(ImGuiKey_Escape))
      resume_draft();  // The field would throw away all that was typed.

    const std::string error = bad_value_message(param_, text_);
    if (ImGui::GetActiveID() == field) {
      draft = {field, text_};
      if (error.empty()) set(text_);
    } else if (draft.field == field) {
      draft = {};
      finish(text_);
    }
    if (error.empty()) return;
    paragraph(error, in_colour(note_style, palette::warning));
    probe_.mark_last_item("text error", error);
  }

  void draw_cells(KernelGrid grid) {
    const float gap = px(3), room = ImGui::GetContentRegionAvail().x + gap;
    const float width = std::clamp(std::floor(room / static_cast<float>(grid.width)) - gap, px(38), px(120));
    double largest = 0;
    for (const double weight : grid.weights) largest = std::max(largest, std::abs(weight));

    // Left to size itself, the box would make no room for its scroll bar.
    const bool scrolls = (width + gap) * static_cast<float>(grid.width) > room;
    const float height = static_cast<float>(grid.height) * (px(small_text) + 2 * px(4) + gap) +
                         (scrolls ? ImGui::GetStyle().ScrollbarSize : 0);
    ImGui::BeginChild("cells", {0, height}, ImGuiChildFlags_None, ImGuiWindowFlags_HorizontalScrollbar);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {gap, gap});
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, px(5, 4));
    ImGui::PushFont(font_of(Font::mono), small_text);
    for (int i = 0; i < std::ssize(grid.weights); ++i) {
      if (i % grid.width > 0) ImGui::SameLine();
      if (draw_cell(grid.weights[i], i, width, largest)) finish(format_kernel(grid));
    }
    ImGui::PopFont();
    ImGui::PopStyleVar(2);
    ImGui::EndChild();
  }

  // Its colour shows the weight's sign and size. Says whether it has a new number.
  bool draw_cell(double& cell, int index, float width, double largest) {
    const float strength = largest > 0 ? static_cast<float>(std::abs(cell) / largest) : 0;
    const std::string shown = format_digits(cell, width < px(64) ? 2 : 4);
    std::string typed = shown;
    ImGui::PushID(index);
    ImGui::PushStyleColor(
        ImGuiCol_FrameBg,
        palette::tint(palette::raised, cell < 0 ? palette::bad : palette::accent, 0.35F * strength));
    ImGui::SetNextItemWidth(width);
    ImGui::InputText("##cell", &typed, ImGuiInputTextFlags_AutoSelectAll);
    ImGui::PopStyleColor();
    ImGui::PopID();
    probe_.mark_last_item("cell", std::to_string(index));
    if (!ImGui::IsItemDeactivatedAfterEdit() || typed == shown) return false;
    const std::optional<double> number = parse_typed_number(typed);
    if (!number) lab_.refuse("A cell takes a number, and " + in_quotes(typed) + " is none.");
    cell = number.value_or(cell);
    return number.has_value();
  }

  // A grid of one size only, such as a colour matrix, has none.
  void draw_grid_buttons(const KernelGrid& grid) {
    if (!accepts("1")) return;
    ImGui::AlignTextToFramePadding();
    label(format_size({grid.width, grid.height}), {palette::dim});
    const auto button = [&](const char* title, bool enabled, const std::string& tooltip) {
      ImGui::SameLine();
      ImGui::BeginDisabled(!enabled);
      const bool pressed = ImGui::Button(title);
      ImGui::EndDisabled();
      probe_.mark_last_item("button", title);
      item_tooltip(tooltip);
      return pressed;
    };
    const int side = std::max(grid.width, grid.height);
    const double sum = grid.sum();
    if (button("Shrink", side > 2, "Take off the outer ring.")) finish(format_kernel(regrown(grid, -1)));
    if (button("Grow", side + 2 <= widest_grid, "Add a ring of zeros."))
      finish(format_kernel(regrown(grid, 1)));
    if (button("Normalise", std::abs(sum) > 1e-6 && std::abs(sum - 1) > 1e-6,
               "Divide by the sum, which is " + format_param(sum) + ".")) {
      finish(format_kernel(grid.divided_by(sum)));
    }
  }

  Lab& lab_;
  Probe& probe_;
  Node& node_;
  const ParamSpec& param_;
  std::string text_;
};

}  // namespace

void draw_text_control(Lab& lab, FileCommands& files, Probe& probe, Node& node, const ParamSpec& param) {
  TextControl control(lab, probe, node, param);
  switch (param.text.form) {
    case TextForm::kernel: return control.draw_kernel();
    case TextForm::curve: return control.draw_curve();
    case TextForm::code: return control.draw_code();
    case TextForm::colour: return control.draw_colour();
    case TextForm::path: return control.draw_path(files);
  }
}

}  // namespace fuselab
