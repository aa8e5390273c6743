#include "engine/comparing/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "engine/comparing/lettering.hpp"

namespace fuselab {
namespace {

using Colour = std::array<uint8_t, 3>;

constexpr Colour marker{230, 40, 40};
constexpr int least_inset_side = 400;
constexpr int64_t most_page_pixels = int64_t{1} << 28;
constexpr std::array rankings{Ranking::psnr, Ranking::ssim, Ranking::flip};

struct Words {
  std::string text;
  bool bold = false;
};
using Line = std::vector<Words>;

struct Inset {
  const SheetCell* cell;
  std::vector<Line> caption;
  std::optional<int> index = {};  // Among the sheet's cells. The reference has none.
};

void fill(Image& page, Rect area, Colour colour) {
  area = overlap(area, whole(page.size()));
  for (int y = area.y0; y < area.y1; ++y) {
    for (int x = area.x0; x < area.x1; ++x) std::ranges::copy(colour, page.row<uint8_t>(y) + 4 * x);
  }
}

// It lies outside the area, and so hides none of its pixels.
void outline(Image& page, Rect area, int width) {
  const Rect outer = area.grown(width, width);
  for (const Rect side :
       {Rect{outer.x0, outer.y0, outer.x1, area.y0}, Rect{outer.x0, area.y1, outer.x1, outer.y1},
        Rect{outer.x0, area.y0, area.x0, area.y1}, Rect{area.x1, area.y0, outer.x1, area.y1}})
    fill(page, side, marker);
}

// Fills `area` with the pixels that `pixel_at` finds for it, over the white of the page.
void paste(Image& page, Rect area, const auto& pixel_at) {
  for (int y = 0; y < area.height(); ++y) {
    uint8_t* to = page.row<uint8_t>(area.y0 + y) + 4 * area.x0;
    for (int x = 0; x < area.width(); ++x, to += 4) {
      const uint8_t* from = pixel_at(x, y);
      for (int c = 0; c < 3; ++c) to[c] = (from[c] * from[3] + 255 * (255 - from[3]) + 127) / 255;
    }
  }
}

void paste_crop(Image& page, Rect area, const SheetCell& cell, Size frame, Rect crop, int zoom) {
  const auto [part, pixels] = cell.detail;
  if (const Rect wanted = scaled_part(crop, frame, cell.size); overlap(wanted, part) != wanted)
    throw Error("the crop of " + in_quotes(cell.label) + " has not been computed");
  // The pixel under the middle of the page's. In a picture of the frame's size, that is start + at / zoom.
  const auto source = [&](int64_t start, int at, int length, int own_length) {
    return static_cast<int>((2 * (start * zoom + at) + 1) * own_length / (int64_t{2} * zoom * length));
  };
  const Image& image = *pixels;
  const int left = part.x0, top = part.y0;
  paste(page, area, [&](int x, int y) {
    return image.row<uint8_t>(source(crop.y0, y, frame.height, cell.size.height) - top) +
           4 * (source(crop.x0, x, frame.width, cell.size.width) - left);
  });
}

std::vector<Inset> insets_of(const Sheet& sheet, const FigureOptions& options) {
  std::vector<Inset> insets;
  if (sheet.reference && sheet.reference->overview)
    insets.push_back({&*sheet.reference, {{{sheet.reference->label}}, {{"PSNR / SSIM / FLIP"}}}});
  for (size_t i = 0; i < sheet.cells.size(); ++i) {
    const SheetCell& cell = sheet.cells[i];
    if (!cell.overview) continue;
    std::vector<Line>& caption =
        insets.emplace_back(Inset{&cell, {{{cell.label}}}, static_cast<int>(i)}).caption;
    if (cell.scores) {
      Line& line = caption.emplace_back();
      for (const Ranking ranking : rankings) {
        if (!line.empty()) line.push_back({" / "});
        line.push_back({format_score(ranking, *cell.scores), is_best(sheet, cell, ranking)});
      }
    }
    if (i < options.times.size() && !options.times[i].empty()) caption.push_back({{options.times[i]}});
  }
  return insets;
}

std::string describe_scoring(const ScoreOptions& scoring, Size frame, Rect crop) {
  const Rect part = scoring.region.value_or(whole(frame));
  const std::string what = scoring.luma ? "the luma of " : "";
  if (part == whole(frame)) return what + "the whole image";
  return what + (part == crop ? "the crop" : describe_part(part));
}

std::vector<std::string> footnotes_of(const Sheet& sheet, const FigureOptions& options, int zoom) {
  std::vector<std::string> notes{"Insets: " + describe_part(options.crop) + ", enlarged " +
                                 std::to_string(zoom) + "× with no smoothing."};
  if (std::ranges::any_of(sheet.cells, [](const SheetCell& cell) { return cell.scores.has_value(); }))
    notes[0] += " Scores are of " + describe_scoring(options.scoring, sheet.frame, options.crop) + ".";
  if (std::ranges::any_of(options.times, [](const std::string& time) { return !time.empty(); }))
    notes.push_back("Times are of the whole image, on " + sheet.device + ".");
  if (!sheet.warning.empty()) notes.push_back(sheet.warning);
  for (const SheetCell& cell : sheet.cells) {
    if (!cell.overview) notes.push_back(in_quotes(cell.label) + " is left out: " + cell.error);
    if (!cell.warning.empty()) notes.push_back(in_quotes(cell.label) + ". " + cell.warning);
  }
  return notes;
}

// Lengths follow the insets' size, so that the text keeps its size in print.
class Typesetter {
 public:
  explicit Typesetter(Size inset)
      : line(std::max(least_inset_side, std::max(inset.width, inset.height)) / 14), gap(line / 2) {}

  const int line, gap;

  [[nodiscard]] Pen note_pen() const { return {line * 4 / 5, false, 90}; }

  [[nodiscard]] int width(const Line& words) const {
    int sum = 0;
    for (const auto& [text, bold] : words) sum += letters.width(text, {line, bold});
    return sum;
  }

  // Broken between words.
  [[nodiscard]] std::vector<std::string> lines_of(const std::vector<std::string>& notes, int room) const {
    std::vector<std::string> lines;
    for (const std::string& note : notes) {
      std::istringstream words(note);
      words >> lines.emplace_back();
      for (std::string word; words >> word;) {
        if (letters.width(lines.back() + " " + word, note_pen()) <= room) {
          lines.back() += " " + word;
        } else {
          lines.push_back(letters.shortened(word, room, note_pen()));
        }
      }
    }
    return lines;
  }

  // Centred under the area.
  void write_caption(Image& page, Rect area, int room, std::vector<Line> lines) const {
    int top = area.y1 + gap / 2;
    for (Line& words : lines) {
      if (words.size() == 1) words[0].text = letters.shortened(words[0].text, room, {line});
      int left = (area.x0 + area.x1 - width(words)) / 2;
      for (const auto& [text, bold] : words) {
        letters.write(page, left, top, text, {line, bold});
        left += letters.width(text, {line, bold});
      }
      top += line;
    }
  }

  Lettering letters;
};

// Fills in all but the room for footnotes. Returns the width that a caption may have. In a table each cell
// keeps its place, and the reference lies under the picture.
int arrange(FigureLayout& layout, const std::vector<Inset>& insets, Size inset, const Sheet& sheet,
            int table_columns, const Typesetter& type) {
  const Size frame = sheet.frame;
  const bool is_table = table_columns > 0 && std::ssize(sheet.cells) > table_columns;
  int column = inset.width, lines = 1;
  for (const Inset& each : insets) {
    lines = std::max(lines, static_cast<int>(each.caption.size()));
    for (const Line& words : each.caption)
      column = std::max(column, std::min(type.width(words), 16 * type.line));
  }
  const int count = static_cast<int>(is_table ? sheet.cells.size() : insets.size());
  const int columns =
      is_table ? table_columns
               : divide_up(count, count <= 3 ? 1 : static_cast<int>(std::ceil(std::sqrt(count / 2.0))));
  const int rows = divide_up(count, columns), pitch = inset.height + lines * type.line + 2 * type.gap;

  // The picture is as high as the insets, unless that would make it far wider than they are.
  const bool shares_column = is_table && !insets.front().index;
  const double scale =
      std::min(1.0 * ((rows - (shares_column ? 2 : 1)) * pitch + inset.height) / frame.height,
               1.0 * std::max(columns, 2) * column / frame.width);
  const auto side = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  const int margin = type.gap,
            first_column = std::max(side(frame.width), shares_column ? column : 6 * type.line);
  const int left = margin + (first_column - side(frame.width)) / 2;
  layout.picture = {left, margin, left + side(frame.width), margin + side(frame.height)};
  const int start = margin + first_column + 2 * type.gap;
  for (int i = 0; i < std::ssize(insets); ++i) {
    const std::optional<int> place = is_table ? insets[i].index : i;
    const int x = place ? start + (*place % columns) * (column + type.gap) + (column - inset.width) / 2
                        : margin + (first_column - inset.width) / 2;
    const int row = place ? *place / columns : divide_up(side(frame.height) + pitch - inset.height, pitch);
    const int y = margin + row * pitch;
    layout.insets.push_back({x, y, x + inset.width, y + inset.height});
  }
  layout.page = {start + columns * (column + type.gap), rows * pitch + margin};
  return column;
}

}  // namespace

DrawnFigure draw_figure(Backend& backend, const Sheet& sheet, const FigureOptions& options,
                        const std::stop_token& stop) {
  const SheetCell* leader = sheet.leading_cell();
  if (leader == nullptr) throw Error("there is no picture to make a figure of");
  const Rect crop = options.crop;
  if (crop.empty() || overlap(crop, whole(sheet.frame)) != crop)
    throw Error("the figure's crop does not lie within the " + format_size(sheet.frame) + " image");

  FigureLayout layout;
  const int zoom = layout.zoom =
      options.zoom > 0 ? options.zoom : divide_up(least_inset_side, std::max(crop.width(), crop.height()));
  const std::vector<Inset> insets = insets_of(sheet, options);
  const int64_t longest = int64_t{std::max(crop.width(), crop.height())} * zoom;
  if (longest > max_image_side ||
      2 * longest * longest * (options.columns > 0 ? std::ssize(sheet.cells) + 1 : std::ssize(insets)) >
          most_page_pixels)
    throw Error("the figure would be too large; choose a smaller crop or zoom");
  const Size inset{crop.width() * zoom, crop.height() * zoom};
  const Typesetter type(inset);
  const int room = arrange(layout, insets, inset, sheet, options.columns, type);

  layout.footnotes = footnotes_of(sheet, options, zoom);
  const std::vector<std::string> notes =
      type.lines_of(layout.footnotes, std::max(layout.page.width - 2 * type.gap, 30 * type.line));
  int note_top = layout.page.height - type.gap;
  for (const std::string& note : notes) {
    layout.page.width = std::max(layout.page.width, type.letters.width(note, type.note_pen()) + 2 * type.gap);
    layout.page.height += type.note_pen().height;
  }
  Image page({layout.page, Layout::rgb, Depth::u8});
  std::memset(page.data(), 255, page.info().bytes());

  const Rect picture = layout.picture;
  const Size shown{picture.width(), picture.height()};
  const SharedImage pixels =
      screen_pixels(backend, leader->overview, whole(leader->overview->size()), shown, stop);
  paste(page, picture, [&](int x, int y) { return pixels->row<uint8_t>(y) + 4 * x; });
  const Rect mark = scaled_part(crop, sheet.frame, shown);
  const int stroke = type.line / 9;
  outline(page, {picture.x0 + mark.x0, picture.y0 + mark.y0, picture.x0 + mark.x1, picture.y0 + mark.y1},
          stroke);
  type.write_caption(page, picture, std::max(shown.width, 6 * type.line),
                     {{{leader->label + ", " + format_size(leader->size)}}});

  for (size_t i = 0; i < insets.size(); ++i) {
    throw_if_cancelled(stop);
    paste_crop(page, layout.insets[i], *insets[i].cell, sheet.frame, crop, zoom);
    if (insets[i].cell == leader) outline(page, layout.insets[i], stroke);
    type.write_caption(page, layout.insets[i], room, insets[i].caption);
  }
  for (const std::string& note : notes) {
    type.letters.write(page, type.gap, note_top, note, type.note_pen());
    note_top += type.note_pen().height;
  }
  return {std::move(page), std::move(layout)};
}

}  // namespace fuselab
