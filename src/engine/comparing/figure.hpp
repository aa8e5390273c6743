// A sheet as a figure for a paper: the whole picture with the crop marked, and each candidate's crop
// enlarged.
#pragma once

#include <string>
#include <vector>

#include "engine/comparing/sheet.hpp"

namespace fuselab {

struct FigureOptions {
  Rect crop;                            // The cells' details must hold it.
  int zoom = 0;                         // 0 leaves it to the crop's size.
  ScoreOptions scoring = {};            // For the footnote.
  std::vector<std::string> times = {};  // For each cell, as text.
  int columns = 0;  // The cells form a table this wide, as a sweep's do. 0 leaves it to their number.
};

// Where things lie in a figure.
struct FigureLayout {
  Size page;
  Rect picture;
  std::vector<Rect> insets;  // The reference's comes first. Cells with no picture have none.
  int zoom = 1;
  std::vector<std::string> footnotes;  // They also say what is left out, and why.
};

struct DrawnFigure {
  Image image;  // 8-bit colour, on white.
  FigureLayout layout;
};

// Throws if no cell has a picture, or the crop does not lie within the frame, or the page would be huge.
DrawnFigure draw_figure(Backend& backend, const Sheet& sheet, const FigureOptions& options,
                        const std::stop_token& stop = {});

}  // namespace fuselab
