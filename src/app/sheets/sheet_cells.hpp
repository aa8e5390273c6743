// The cells of a grid or a sweep on screen: one crop of every picture, which the mouse pans and zooms.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/gl_object.hpp"
#include "app/probe.hpp"
#include "engine/comparing/sheet.hpp"

namespace fuselab {

struct SheetLook {
  // With these, the cells form a table with these headings, and their own labels do not show.
  std::vector<std::string> columns{}, rows{};
  std::optional<size_t> chosen{};
  bool is_grid = false;  // The reference has a cell too, and cells can be removed.
  std::string hint{};    // What a click does.
};

struct CellEvent {
  enum class Kind { click, double_click, remove };

  Kind kind = Kind::click;
  size_t cell = 0;
};

// The crop is the view's region, if there is one. Otherwise it follows the view's zoom and centre.
class SheetCells {
 public:
  SheetCells(ViewState& view, Probe& probe) : view_(view), probe_(probe) {}

  // Numbers are dimmed unless they are `current`.
  std::optional<CellEvent> draw(const ImRect& area, const Sheet& sheet, const SheetLook& look, bool current);
  // As an item of the layout: the whole picture with the crop marked, which a drag moves.
  void draw_overview(const Sheet& sheet, ImVec2 room);
  // For a frame in which the cells do not show. It frees their textures, and takes back a zoom that the user
  // did not choose.
  void hide();

  [[nodiscard]] Rect crop() const { return crop_; }
  // The part of large pictures that is needed at full resolution. It holds the crop, and changes less often.
  [[nodiscard]] Rect detail() const { return detail_; }

 private:
  struct Texture {
    GlObject object = GlObject::texture();
    bool in_use = true;
  };

  void aim(const Sheet& sheet, ImVec2 pane);
  void choose_first_crop(const Image& overview, ImVec2 pane);
  void follow_mouse(const ImRect& pane);
  void zoom_about(ImVec2 from_middle, bool closer);
  void move_to(ImVec2 centre);
  void draw_picture(const SheetCell& cell, const ImRect& pane);
  void draw_pixels(const SharedImage& pixels, const ImRect& place, const ImRect& clip, bool smooth);
  std::optional<CellEvent::Kind> draw_cell(const Sheet& sheet, const SheetCell& cell, const ImRect& box,
                                           const SheetLook& look, bool chosen);
  void draw_caption(const Sheet& sheet, const SheetCell& cell, const ImRect& area, bool named) const;

  ViewState& view_;
  Probe& probe_;
  std::map<SharedImage, Texture> textures_;
  Size frame_;
  Rect crop_, detail_;
  ImVec2 centre_, centre_at_press_;  // In the frame's pixels.
  std::optional<std::pair<std::optional<float>, Position>>
      first_crop_;  // The zoom and centre, if chosen here.
  float zoom_ = 1, wheel_ = 0, caption_height_ = 0;
  bool aimed_ = false, current_ = true;
};

}  // namespace fuselab
