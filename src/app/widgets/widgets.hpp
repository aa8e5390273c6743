// Small parts that the panels share. Text goes to the screen as it is: `%s` and `##` mean nothing in it.
#pragma once

#include <imgui_internal.h>

#include <string>
#include <string_view>
#include <vector>

#include "app/widgets/theme.hpp"
#include "core/text.hpp"

namespace fuselab {

struct TextStyle {
  ImU32 colour = palette::text;
  Font font = Font::regular;
  float size = normal_text;
};

constexpr TextStyle heading_style{palette::text, Font::bold, normal_text};
constexpr TextStyle note_style{palette::dim, Font::regular, small_text};
constexpr TextStyle number_style{palette::text, Font::mono, small_text + 1};

constexpr TextStyle in_colour(TextStyle style, ImU32 colour) { return {colour, style.font, style.size}; }

// As items of the layout.
void label(std::string_view text, const TextStyle& style = {});
void right_aligned_label(std::string_view text, const TextStyle& style = {});
void paragraph(std::string_view text, const TextStyle& style = {});

ImVec2 text_size(std::string_view text, const TextStyle& style = {});
// With an ellipsis if it would be wider than `width`, and on one line.
std::string shortened(std::string_view text, float width, const TextStyle& style = {});
// The same for a path, whose end says most.
std::string shortened_at_start(std::string_view text, float width, const TextStyle& style = {});
// Broken between words. The last line is shortened if there would be more.
std::vector<std::string> wrapped(std::string_view text, float width, size_t most_lines,
                                 const TextStyle& style);
// Outside the layout. `anchor` says which point of the text lies at `position`: (0.5, 0.5) is its centre.
void draw_text(ImVec2 position, ImVec2 anchor, std::string_view text, const TextStyle& style = {});

void show_tooltip(std::string_view text);
// Shows when the pointer has rested on the last item.
void item_tooltip(std::string_view text);

// A button that is lit while `on`.
bool toggle_button(const char* title, bool on);
bool primary_button(const char* title);
float button_width(const char* title);
// A row of a list, for text that the user wrote. The caller gives each row its own ID.
bool list_row(std::string_view text, bool selected, ImGuiSelectableFlags flags = 0,
              const TextStyle& style = {});
// The sign that a list drops down.
void draw_chevron(ImVec2 centre);
// A drop-down list; if it returns true, add rows and call ImGui::EndCombo().
bool begin_choice(const char* id, std::string_view shown, float width);

// A child window that fills `area`. ImGui::EndChild() ends it.
void begin_panel(const char* id, const ImRect& area, ImVec2 padding, ImGuiWindowFlags flags = 0);
constexpr ImGuiWindowFlags no_scrolling = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

// Opens a modal popup with a heading, in the middle of the window. With no height it fits its content. If it
// returns true, fill it and call ImGui::EndPopup().
bool begin_dialog(const char* id, std::string_view title, ImVec2 size);

ImRect last_item();

}  // namespace fuselab
