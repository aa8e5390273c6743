// What the grid and the sweep share: the work on their candidates, the cells, the column of controls beside
// them, and the export of a figure.
#pragma once

#include "app/document/file_commands.hpp"
#include "app/sheets/sheet_cells.hpp"
#include "app/viewer/view_sources.hpp"
#include "engine/session/study.hpp"

namespace fuselab {

struct SheetItem {
  std::string label;  // No two are equal.
  FoundSource source;
};

struct FoundReference : LoadedImage {
  NodeParams levels;  // For with_levels().
};

// What sheets and searches score against: the view's reference, or the first input if the view says so.
FoundReference find_reference(Lab& lab);
// A tick box, while there is no reference file.
void offer_input_as_reference(ViewState& view, Probe& probe);
// A button for each of the first `count` rankings.
void draw_ranking_choice(ViewState& view, Probe& probe, int count);
// A heading and a few lines in the middle of an empty well. The cursor is left under them, for buttons.
void draw_empty_well(const ImRect& well, std::string_view title, std::string_view text);

class SheetPanel {
 public:
  SheetPanel(Lab& lab, FileCommands& files, Probe& probe);

  // `draw_buttons` adds the owner's own controls to the column.
  std::optional<CellEvent> draw(const ImRect& well, const std::vector<SheetItem>& items,
                                const SheetLook& look, const std::function<void()>& draw_buttons);
  // Once in every frame, after draw() if the panel shows.
  void end_frame();

  [[nodiscard]] bool can_export() const { return was_shown_ && sheet_.leading_cell() != nullptr; }
  void export_figure();
  // As it was last drawn, with a cell for each item.
  [[nodiscard]] const Sheet& sheet() const { return sheet_; }

 private:
  // An item that has no candidate.
  struct Gap {
    size_t index = 0;
    std::string label, reason;

    bool operator==(const Gap&) const = default;
  };
  struct FigureOrder {
    SheetRequest request;
    std::vector<Gap> gaps;
    int columns = 0;
    std::filesystem::path path;

    bool operator==(const FigureOrder&) const = default;
  };

  static SharedImage make_figure(Backend& backend, SheetMaker& maker, const FigureOrder& order,
                                 const std::stop_token& stop);
  // Returns whether the sheet's numbers are those of the items.
  bool follow(const std::vector<SheetItem>& items, bool live);
  void take_in(const Sheet* newest, const std::vector<SheetItem>& items);
  void draw_column(const ImRect& area, const std::function<void()>& draw_buttons);

  Lab& lab_;
  FileCommands& files_;
  Probe& probe_;
  std::shared_ptr<SheetMaker> maker_ = std::make_shared<SheetMaker>();  // Only the worker uses it.
  Study<SheetRequest, Sheet> study_;
  Study<FigureOrder, SharedImage> figure_;
  SheetRequest request_;
  std::vector<Gap> gaps_;
  int columns_ = 0;  // Of a sweep of two parameters.
  Sheet sheet_;
  std::string error_;
  SheetCells cells_;
  bool is_shown_ = false, was_shown_ = false;
};

}  // namespace fuselab
