// PSNR, SSIM and FLIP of two images, by the `compare` filter on any back end.
#pragma once

#include <optional>
#include <string>

#include "backend/backend.hpp"
#include "graph/graph.hpp"

namespace fuselab {

struct ScoreOptions {
  bool luma = false;
  std::optional<Rect> region = {};             // It is scored as if it were the whole image.
  bool psnr = true, ssim = true, flip = true;  // What score_images() leaves out is 0. FLIP takes the longest.

  bool operator==(const ScoreOptions&) const = default;
};

// A score is NaN if every sample had to be left out.
struct Scores {
  double psnr = 0;  // Infinite for equal colours.
  double ssim = 0, flip = 0, max_abs = 0;
  int64_t differing_pixels = 0;
  int64_t skipped_pixels = 0;  // NaN or infinite in either image, and so left out of PSNR and SSIM.
};

// Both throw if the sizes differ, or the region does not lie within them.
Scores score_images(Backend& backend, const SharedImage& reference, const SharedImage& candidate,
                    const ScoreOptions& options, const std::stop_token& stop = {});
// Starts compiling what score_images() will need for images of these kinds. It reads no pixel.
void prepare_scores(Backend& backend, const SharedImage& reference, const SharedImage& candidate,
                    const ScoreOptions& options);
// `metric` is one of the filter's choices. The signed map is the candidate less the reference.
Image error_map(Backend& backend, const SharedImage& reference, const SharedImage& candidate,
                const ScoreOptions& options, const std::string& metric, Depth depth,
                const std::stop_token& stop = {});

// What makes a `crop` node keep this part.
decltype(Node::params) crop_params(Rect part);

// All but `margin` pixels at each edge. Throws if that leaves nothing.
Rect without_margin(Size size, int margin);

// Scores the first output of a graph against a reference, in one pipeline from which only the score and one
// pixel come back. The result is clamped, but not rounded, if the reference's file holds integers.
class ScoredGraph {
 public:
  // `metric` is "psnr" or "ssim". Throws if the graph cannot run, or its result is not of the reference's
  // size.
  ScoredGraph(Graph graph, std::vector<SharedImage> inputs, const SharedImage& reference, std::string metric,
              const ScoreOptions& options);

  struct Outcome {
    double score = 0;
    int64_t skipped = 0;
  };

  void prepare(Backend& backend) const { backend.prepare(job_, Mode::fused); }
  [[nodiscard]] Outcome run(Backend& backend, const std::stop_token& stop) const;

 private:
  Job job_;
  std::string metric_, node_;
};

}  // namespace fuselab
