// Writes text into an image, with no window.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/image.hpp"

namespace fuselab {

struct Pen {
  int height = 24;  // Of a line, in pixels.
  bool bold = false;
  uint8_t grey = 0;
};

// Text is UTF-8, on one line: a control character shows as a space.
class Lettering {
 public:
  // Throws if the system has no font to write with.
  Lettering();
  ~Lettering();

  [[nodiscard]] int width(std::string_view text, const Pen& pen) const;
  // With an ellipsis if it would be wider than `room`.
  [[nodiscard]] std::string shortened(std::string text, int room, const Pen& pen) const;
  // `page` is 8-bit colour, and (left, top) the line's corner. What falls outside is left out.
  void write(Image& page, int left, int top, std::string_view text, const Pen& pen) const;

 private:
  struct Face;
  struct Glyph;

  // Returns the width.
  float lay_out(std::string_view text, const Pen& pen, std::vector<Glyph>& glyphs) const;

  std::vector<std::shared_ptr<const Face>> regular_, bold_;  // The first that has a character draws it.
};

}  // namespace fuselab
