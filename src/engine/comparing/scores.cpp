// Builds the graphs that score images.
#include "engine/comparing/scores.hpp"

#include <algorithm>

#include "compiler/lower.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "engine/candidate.hpp"
#include "graph/sources.hpp"

namespace fuselab {
namespace {

using Params = decltype(Node::params);

std::string add_crop(Graph& graph, const std::string& source, const std::optional<Rect>& part) {
  return part ? append_node(graph, "crop", {source}, crop_params(*part)) : source;
}

// It passes `a` on, so its map is computed only as far as the score needs it.
std::string add_score(Graph& graph, const std::string& a, const std::string& b, const std::string& metric,
                      const ScoreOptions& options) {
  return append_node(graph, "compare", {a, b},
                     {{"metric", metric}, {"channels", options.luma ? "luma" : "all"}, {"show", "a"}});
}

Job job_ending_at(Graph& graph, const std::string& last, std::vector<SharedImage> inputs, Depth depth) {
  append_node(graph, output_filter, {last});
  auto pipeline = std::make_shared<const Pipeline>(lower(graph, infos_of(inputs), depth));
  return {std::move(pipeline), std::move(inputs)};
}

// A graph must have an output, and one pixel costs nothing to bring back.
Job job_for_values(Graph& graph, const std::string& last, std::vector<SharedImage> inputs) {
  return job_ending_at(graph, add_crop(graph, last, Rect{0, 0, 1, 1}), std::move(inputs), Depth::f32);
}

double value_of(const RunReport& report, const std::string& node, std::string_view name) {
  if (node.empty()) return 0;
  const Values& values = report.values.at(node);
  const auto found = std::ranges::find(values, name, &Measured::name);
  return found == values.end() ? 0 : std::get<double>(found->value);
}

void check_sizes(Size reference, Size candidate, const ScoreOptions& options) {
  if (reference != candidate) {
    throw Error("the sizes differ: the reference is " + format_size(reference) + ", not " +
                format_size(candidate) + "; crop or resize one of them");
  }
  if (options.region &&
      (options.region->empty() || overlap(*options.region, whole(reference)) != *options.region)) {
    throw Error("the region to score does not lie within the " + format_size(reference) + " image");
  }
}

struct Side {
  std::string node;
  bool linear = false;
  Depth file_depth = Depth::u8;
};

Side append_image(Graph& graph, const SharedImage& image) {
  return {append_node(graph, input_filter, {}), image->info().linear, image->counts().depth};
}

// Linear light is encoded to meet an integer image, as it would be on the way to such a file.
std::string made_comparable(Graph& graph, const Side& side, const Side& other, const ScoreOptions& options) {
  const bool encodes = side.linear && other.file_depth != Depth::f32;
  return add_crop(graph, encodes ? append_node(graph, "encode", {side.node}) : side.node, options.region);
}

struct TwoImages {
  Graph graph;
  std::string reference, candidate;

  TwoImages(const SharedImage& reference_image, const SharedImage& candidate_image,
            const ScoreOptions& options) {
    check_sizes(reference_image->size(), candidate_image->size(), options);
    const Side first = append_image(graph, reference_image);
    const Side second = append_image(graph, candidate_image);
    reference = made_comparable(graph, first, second, options);
    candidate = made_comparable(graph, second, first, options);
  }
};

// Turns "space": "linear" into nodes, so that it does not reach the reference and the score.
void spell_out_linear_space(Graph& graph, const std::vector<SharedImage>& inputs) {
  graph.space = Space::stored;
  const std::vector<std::string> ids = graph.ids_of(input_filter);
  for (size_t i = 0; i < ids.size(); ++i) {
    if (inputs[i]->info().linear) continue;
    const std::string light = append_node(graph, "linearize", {ids[i]});
    for (Node& node : graph.nodes) {
      if (node.id != light) std::ranges::replace(node.inputs, std::optional(ids[i]), std::optional(light));
    }
  }
}

struct ScoreJob {
  Job job;
  std::string errors, ssim, flip;  // The nodes that report them; empty for one that is not wanted.
};

ScoreJob score_job(const SharedImage& reference, const SharedImage& candidate, const ScoreOptions& options) {
  TwoImages two(reference, candidate, options);
  std::string last = two.reference;
  const auto add = [&](bool wanted, const char* metric) {
    return wanted ? last = add_score(two.graph, last, two.candidate, metric, options) : "";
  };
  ScoreJob scoring;
  scoring.errors = add(options.psnr, "absolute");
  scoring.ssim = add(options.ssim, "ssim");
  scoring.flip = add(options.flip, "flip");
  scoring.job = job_for_values(two.graph, last, {reference, candidate});
  return scoring;
}

}  // namespace

void prepare_scores(Backend& backend, const SharedImage& reference, const SharedImage& candidate,
                    const ScoreOptions& options) {
  backend.prepare(score_job(reference, candidate, options).job, Mode::fused);
}

Scores score_images(Backend& backend, const SharedImage& reference, const SharedImage& candidate,
                    const ScoreOptions& options, const std::stop_token& stop) {
  const auto [job, errors, ssim, flip] = score_job(reference, candidate, options);
  const RunReport report = backend.run(job, Mode::fused, stop).report;
  return {.psnr = value_of(report, errors, "psnr"),
          .ssim = value_of(report, ssim, "ssim"),
          .flip = value_of(report, flip, "flip"),
          .max_abs = value_of(report, errors, "max_abs"),
          .differing_pixels = static_cast<int64_t>(value_of(report, errors, "differing_pixels")),
          .skipped_pixels = static_cast<int64_t>(value_of(report, errors, "skipped"))};
}

Image error_map(Backend& backend, const SharedImage& reference, const SharedImage& candidate,
                const ScoreOptions& options, const std::string& metric, Depth depth,
                const std::stop_token& stop) {
  TwoImages two(reference, candidate, options);
  const std::string map = add_score(two.graph, two.candidate, two.reference, metric, options);
  two.graph.nodes.back().params["show"] = "map";
  const Job job = job_ending_at(two.graph, map, {reference, candidate}, depth);
  return std::move(backend.run(job, Mode::fused, stop).outputs.front());
}

Params crop_params(Rect part) {
  return {{"x", 1.0 * part.x0},
          {"y", 1.0 * part.y0},
          {"width", 1.0 * part.width()},
          {"height", 1.0 * part.height()}};
}

Rect without_margin(Size size, int margin) {
  if (margin >= divide_up(std::min(size.width, size.height), 2)) {
    throw Error("cropping " + counted(margin, "pixel") + " from each edge leaves nothing of " +
                format_size(size));
  }
  return whole(size).grown(-margin, -margin);
}

ScoredGraph::ScoredGraph(Graph graph, std::vector<SharedImage> inputs, const SharedImage& reference,
                         std::string metric, const ScoreOptions& options)
    : metric_(std::move(metric)) {
  graph = with_source_size(std::move(graph), reference->size());
  // Lowering the graph alone tells its result's size and kind, and words its errors with the user's nodes.
  const Port output = lower(graph, infos_of(inputs), Depth::f32).outputs.front();
  check_sizes(reference->size(), output.info.size, options);
  const bool is_linear_space = graph.space == Space::linear;
  if (is_linear_space) spell_out_linear_space(graph, inputs);
  Side result{graph.find(output.node)->inputs.front().value_or(""), output.info.linear,
              inputs.empty() ? Depth::f32 : counts_of(inputs).depth};
  if (is_linear_space && !output.info.linear) result.node = append_node(graph, "encode", {result.node});
  for (Node& node : graph.nodes) {
    // Outputs become plain wires, as other nodes may read them.
    if (node.filter != output_filter) continue;
    node.filter = "invert";
    node.bypass = true;
  }

  const Side wanted = append_image(graph, reference);
  inputs.push_back(reference);
  const std::string a = made_comparable(graph, wanted, result, options);
  const std::string b = made_comparable(graph, result, wanted, options);
  node_ = add_score(graph, a, b, metric_ == "psnr" ? "absolute" : metric_, options);
  if (wanted.file_depth != Depth::f32) graph.nodes.back().params["values"] = "clamped";
  job_ = job_for_values(graph, node_, std::move(inputs));
}

ScoredGraph::Outcome ScoredGraph::run(Backend& backend, const std::stop_token& stop) const {
  const RunReport report = backend.run(job_, Mode::fused, stop).report;
  return {value_of(report, node_, metric_), static_cast<int64_t>(value_of(report, node_, "skipped"))};
}

}  // namespace fuselab
