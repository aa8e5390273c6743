// Candidates side by side, each with its picture, its scores and its time: what a grid, a sweep and a figure
// show.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/candidate.hpp"
#include "engine/comparing/scores.hpp"
#include "engine/comparing/sheet_terms.hpp"

namespace fuselab {

using NodeParams = decltype(Node::params);

// A picture with no longer side is kept whole.
constexpr int overview_side = 1024;

// Part of a picture at full resolution. Here and in an overview, a pixel is four bytes.
struct Excerpt {
  Rect part;
  SharedImage pixels;
};

struct SheetCell {
  std::string label;
  Size size;             // Of the whole picture.
  SharedImage overview;  // All of it, shrunk if need be. Null while it is awaited, or after an error.
  Excerpt detail;
  std::optional<Scores> scores;  // Of the file that exporting it would write, so as `compare` gives them.
  std::optional<double> us;      // A plain image has no time.
  std::string error;             // Why it has no picture.
  std::string warning;           // Why it has no score.
};

struct Sheet {
  Size frame;  // Regions and crops count its pixels. It is the reference's size, or the largest picture's.
  std::optional<SheetCell> reference;
  std::vector<SheetCell> cells;
  std::string device;
  std::string warning;  // Why the scores mislead.

  // The reference, or else the first cell that has a picture. Null if there is none.
  [[nodiscard]] const SheetCell* leading_cell() const;
};

struct SheetRequest {
  std::vector<Candidate> candidates;
  SharedImage reference = {};  // With none there are no scores.
  std::optional<Rect> region = {};
  bool luma = false;
  Rect detail = {};  // The part of large pictures to keep at full resolution.
  bool pictures_only = false;
  NodeParams reference_levels = {};  // For with_levels(), if the reference is an input's image.

  bool operator==(const SheetRequest&) const = default;
};

// Remembers its last sheet, finished or not, and computes only what differs from that. For one thread.
class SheetMaker {
 public:
  SheetMaker();
  ~SheetMaker();

  // A candidate that fails says so in its cell, and the others go on.
  Sheet make(Backend& backend, const SheetRequest& request,
             const std::function<void(const Sheet&)>& so_far = {}, const std::stop_token& stop = {});

 private:
  struct Entry;

  std::shared_ptr<Entry> entry_for(const Candidate& candidate) const;
  SharedImage reference_of(Backend& backend, const SheetRequest& request, const std::stop_token& stop);

  std::vector<std::shared_ptr<Entry>> entries_;
  std::pair<SharedImage, NodeParams> reference_as_asked_;
  SharedImage reference_;
  std::string device_;
};

double score_by(Ranking ranking, const Scores& scores);
// "31.42 dB", "0.9123"
std::string format_score(Ranking ranking, const Scores& scores);
// Whether no other cell has a better score. A lone score is not the best.
bool is_best(const Sheet& sheet, const SheetCell& cell, Ranking ranking);

// "64x48 pixels at (10, 20)"
std::string describe_part(Rect part);
// A part of one picture, as a part of another that shows the same at another size. It is rounded outwards.
Rect scaled_part(Rect part, Size from, Size to);
// The part of that size, in the frame's pixels, which has the most detail.
Rect busiest_part(const Image& overview, Size frame, Size size);
// What an input node with these parameters makes of the image: the same one, unless they set levels.
SharedImage with_levels(Backend& backend, const SharedImage& image, const NodeParams& levels,
                        const std::stop_token& stop = {});
// A part of any image as the screen would show it, at `size`, with four bytes to a pixel.
SharedImage screen_pixels(Backend& backend, const SharedImage& image, Rect part, Size size,
                          const std::stop_token& stop = {});

}  // namespace fuselab
