// What the panels show of the graph, as plain values. Graph files and lessons set it too.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/grouping.hpp"
#include "core/geometry.hpp"
#include "engine/comparing/sheet_terms.hpp"
#include "engine/session/panes.hpp"
#include "graph/graph.hpp"

namespace fuselab {

// How the viewer lays its pictures out.
enum class ViewMode { side_by_side, single, wipe, flip, difference, grid, sweep };

// The tabs of the panel under the viewer.
enum class Tab { graph, analysis, tune, kernels };

// `amplified` is the absolute difference at whatever gain makes its largest value white.
enum class DifferenceKind { absolute, signed_gap, amplified, ssim, flip };

// Where a picture comes from. view_sources.hpp turns it into a Candidate.
struct ViewSource {
  enum class Kind { node, snapshot, file, reference };

  Kind kind = Kind::node;
  std::string name{};  // A node's id, a snapshot's name or a file's path. No id means the viewed node.
  Mode mode = Mode::fused;

  bool operator==(const ViewSource&) const = default;
};

// A snapshot: the graph as it once was. It runs on the images that the inputs have now.
struct PinnedGraph {
  std::string name;
  Graph graph;
  std::string node;

  bool operator==(const PinnedGraph&) const = default;
};

// A cell of the grid: a source as it is, or a node with another option of one of its choices.
struct GridEntry {
  ViewSource source;
  std::string param{}, option{};

  bool operator==(const GridEntry&) const = default;
};

enum class KernelPage { source, ptx, roofline, timeline };

// The kernel that the Kernels tab shows: the one at `index` if it computes `node`, or else the first that
// does.
struct KernelChoice {
  Mode mode = Mode::fused;
  size_t index = 0;
  std::string node{};

  bool operator==(const KernelChoice&) const = default;
};

struct ViewState {
  ViewMode mode = ViewMode::side_by_side;
  Tab tab = Tab::graph;
  ViewSource a{.mode = Mode::staged}, b;
  std::vector<PinnedGraph> snapshots;

  std::string reference;  // The image file that results are scored against. With none, B is scored against A.
  // The part that is scored, and that a grid or a sweep shows. It counts the viewed picture's pixels.
  std::optional<Rect> region;
  bool luma = false;  // Scores are of BT.601 Y.

  std::vector<GridEntry> grid;
  std::vector<VariedParam> varied;  // What a sweep or a search varies.
  Ranking ranking = Ranking::psnr;
  bool against_input = false;  // With no reference, grids, sweeps and searches take the first input for it.

  float wipe = 0.5F;  // The share of the pane that shows A.
  bool flipped_to_a = false;
  DifferenceKind difference = DifferenceKind::amplified;
  float gain = 1;  // Multiplies an absolute or a signed difference.

  ShownChannel channel = ShownChannel::all;
  float exposure = 0;  // In stops.
  bool mark_clipping = false, mark_nan = false;
  bool counts = false;  // Pixel values are written in the file's counts, and not from 0 to 1.

  Position profile{0.5F, 0.5F};  // A point of the line profile, as a share of B's size.
  bool profile_down = false;

  KernelChoice kernel;
  KernelPage kernel_page = KernelPage::source;
  std::string card;    // A key of known_cards(). Empty for this machine's GPU or, with none, the first.
  bool tiles = false;  // The Kernels tab draws them over the picture.

  std::optional<float> zoom;    // Device pixels for each pixel of B. None fits it to its pane.
  Position centre{0.5F, 0.5F};  // The point in the middle of the pane, as a share of B's size.

  ViewSource& source(Pane pane) { return pane == Pane::a ? a : b; }
  // Whether the mode needs the pane's own picture. B's always gives the size.
  [[nodiscard]] bool draws(Pane pane) const {
    return pane == Pane::b || mode == ViewMode::side_by_side || mode == ViewMode::wipe ||
           mode == ViewMode::flip;
  }
  [[nodiscard]] bool is_sheet() const { return mode == ViewMode::grid || mode == ViewMode::sweep; }
  bool operator==(const ViewState&) const = default;
};

constexpr float largest_zoom = 128, largest_gain = 4096, largest_exposure = 16;

inline void fit_picture(ViewState& view) {
  view.zoom.reset();
  view.centre = {0.5F, 0.5F};
}

// `base` with the changes that a JSON object asks for. Paths in it are relative to `folder`. Throws an Error
// that names the key and what it takes.
ViewState parse_view(std::string_view json, const std::filesystem::path& folder = {}, ViewState base = {});
// Leaves out what has its default, so a fresh view is "{}". Paths stay as they are, for save_graph() to
// change.
std::string format_view(const ViewState& view);

// What a graph file keeps: the comparison, but not where the user last looked, or through what.
ViewState worth_saving(ViewState view);
// The graph as its file and its autosave hold it.
Graph with_view(Graph graph, const ViewState& view);

// A, B and those of the grid.
std::vector<ViewSource*> sources_in(ViewState& view);
// Makes sources that name the node follow it.
void rename_in_view(ViewState& view, const std::string& from, const std::string& to);
// A pane that showed a snapshot that goes gets its default, and A, if it has its default, shows one that
// comes.
void replace_snapshots(ViewState& view, const std::vector<PinnedGraph>& snapshots);

}  // namespace fuselab
