#include "app/widgets/widgets.hpp"

#include <algorithm>
#include <cmath>

namespace fuselab {

void label(std::string_view text, const TextStyle& style) {
  ImGui::PushFont(font_of(style.font), style.size);
  ImGui::PushStyleColor(ImGuiCol_Text, style.colour);
  ImGui::TextUnformatted(text.data(), text.data() + text.size());
  ImGui::PopStyleColor();
  ImGui::PopFont();
}

void right_aligned_label(std::string_view text, const TextStyle& style) {
  const float slack = ImGui::GetContentRegionAvail().x - std::ceil(text_size(text, style).x);
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(slack, 0.0F));
  label(text, style);
}

void paragraph(std::string_view text, const TextStyle& style) {
  ImGui::PushTextWrapPos(0);
  label(text, style);
  ImGui::PopTextWrapPos();
}

ImVec2 text_size(std::string_view text, const TextStyle& style) {
  return font_of(style.font)
      ->CalcTextSizeA(px(style.size), FLT_MAX, 0, text.data(), text.data() + text.size());
}

std::string shortened(std::string_view text, float width, const TextStyle& style) {
  const std::string line(text.substr(0, text.find('\n')));
  if (line.size() == text.size() && text_size(line, style).x <= width) return std::string(text);
  const float room = std::max(width - text_size("...", style).x, 1.0F);
  const char* end = line.c_str();
  font_of(style.font)->CalcTextSizeA(px(style.size), room, 0, line.c_str(), nullptr, &end);
  return std::string(line.c_str(), end) + "...";
}

std::string shortened_at_start(std::string_view text, float width, const TextStyle& style) {
  if (text_size(text, style).x <= width) return std::string(text);
  const float room = width - text_size("...", style).x;
  const auto is_inside_character = [&] { return (static_cast<unsigned char>(text.front()) & 0xc0) == 0x80; };
  while (!text.empty() && (is_inside_character() || text_size(text, style).x > room)) text.remove_prefix(1);
  return "..." + std::string(text);
}

std::vector<std::string> wrapped(std::string_view text, float width, size_t most_lines,
                                 const TextStyle& style) {
  std::vector<std::string> lines;
  for (text = trimmed(text); !text.empty() && lines.size() + 1 < most_lines;) {
    const std::string_view rest = text.substr(0, text.find('\n'));
    const char* end =
        font_of(style.font)
            ->CalcWordWrapPosition(px(style.size), rest.data(), rest.data() + rest.size(), width);
    text = trimmed(text.substr(lines.emplace_back(rest.data(), end).size()));
  }
  if (!text.empty()) lines.push_back(shortened(text, width, style));
  return lines;
}

void draw_text(ImVec2 position, ImVec2 anchor, std::string_view text, const TextStyle& style) {
  const ImVec2 corner = ImFloor(position - text_size(text, style) * anchor + ImVec2(0.5F, 0.5F));
  ImGui::GetWindowDrawList()->AddText(font_of(style.font), px(style.size), corner, style.colour, text.data(),
                                      text.data() + text.size());
}

void show_tooltip(std::string_view text) {
  // Left to fit itself, it would lag a frame behind its text, and an idle window draws no next one.
  const float room = px(372);
  const ImVec2 size =
      font_of(Font::regular)
          ->CalcTextSizeA(px(normal_text), FLT_MAX, room, text.data(), text.data() + text.size());
  ImGui::SetNextWindowContentSize(ImFloor(size) + ImVec2(1, 1));
  if (!ImGui::BeginTooltip()) return;
  ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + room);
  label(text);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void item_tooltip(std::string_view text) {
  if (!text.empty() && ImGui::IsItemHovered(ImGuiHoveredFlags_ForTooltip)) show_tooltip(text);
}

bool toggle_button(const char* title, bool on) {
  ImGui::PushStyleColor(ImGuiCol_Button, on ? palette::hovered : 0);
  ImGui::PushStyleColor(ImGuiCol_Text, on ? palette::text : palette::dim);
  const bool pressed = ImGui::Button(title);
  ImGui::PopStyleColor(2);
  return pressed;
}

bool primary_button(const char* title) {
  ImGui::PushStyleColor(ImGuiCol_Button, palette::accent);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, palette::tint(palette::accent, palette::text, 0.3F));
  ImGui::PushStyleColor(ImGuiCol_ButtonActive, palette::tint(palette::accent, palette::well, 0.2F));
  ImGui::PushStyleColor(ImGuiCol_Text, palette::well);
  ImGui::PushFont(font_of(Font::bold), 0);
  const bool pressed = ImGui::Button(title);
  ImGui::PopFont();
  ImGui::PopStyleColor(4);
  return pressed;
}

float button_width(const char* title) {
  return ImGui::CalcTextSize(title).x + 2 * ImGui::GetStyle().FramePadding.x;
}

bool list_row(std::string_view text, bool selected, ImGuiSelectableFlags flags, const TextStyle& style) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const bool pressed = ImGui::Selectable("##row", selected, flags);
  draw_text(corner, {0, 0}, shortened(text, width, style), style);
  return pressed;
}

void draw_chevron(ImVec2 centre) {
  const ImVec2 tip = centre + px(0, 2);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const ImVec2 point : {tip + px(-4, -4), tip, tip + px(4, -4)}) list.PathLineTo(point);
  list.PathStroke(palette::dim, 0, px(3) / 2);
}

bool begin_choice(const char* id, std::string_view shown, float width) {
  const ImGuiID popup = ImGui::GetID(id);
  if (ImGui::Button(id, {width, 0})) ImGui::OpenPopup(popup);
  const ImRect box = last_item();
  draw_text({box.Min.x + px(9), box.GetCenter().y}, {0, 0.5F}, shortened(shown, width - px(32)));
  draw_chevron({box.Max.x - px(14), box.GetCenter().y});

  if (!ImGui::BeginComboPopup(popup, box, 0)) return false;
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  return true;
}

void begin_panel(const char* id, const ImRect& area, ImVec2 padding, ImGuiWindowFlags flags) {
  ImGui::SetCursorScreenPos(area.Min);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::BeginChild(id, ImMax(area.GetSize(), ImVec2(1, 1)), ImGuiChildFlags_AlwaysUseWindowPadding, flags);
  ImGui::PopStyleVar();
}

bool begin_dialog(const char* id, std::string_view title, ImVec2 size) {
  if (!ImGui::IsPopupOpen(id)) ImGui::OpenPopup(id);
  ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize / 2, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(18, 16));
  const bool open =
      ImGui::BeginPopupModal(id, nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  if (!open) return false;
  paragraph(title, {palette::text, Font::bold, large_text});
  ImGui::Spacing();
  return true;
}

ImRect last_item() { return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}; }

}  // namespace fuselab
