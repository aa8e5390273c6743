// A coarse scan finds the right valley, and a simplex descends it. Integers and choices are walked one at a
// time, with the real parameters fitted again at each step, since their best values depend on each other.
#include "engine/comparing/match_reference.hpp"

#include <set>

#include "compiler/lower.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "engine/comparing/simplex.hpp"
#include "graph/node_params.hpp"
#include "graph/sources.hpp"
#include "graph/spelling.hpp"
#include "graph/validate.hpp"

namespace fuselab {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();
// Stands for an exact match in a mean, where one infinity would hide the other pairs.
constexpr double exact_psnr = 200;
// As shares of a real parameter's range.
constexpr double rough_step = 0.1, rough_tolerance = 0.01, fine_step = 0.02, fine_tolerance = 2e-4;

// One parameter. Its coordinate is a share of the range for a real, an integer itself, or a choice's index.
struct Dimension {
  ParamSpec spec;
  double low = 0, high = 0, start = 0;

  [[nodiscard]] bool is_real() const { return spec.kind == ParamKind::real; }
  [[nodiscard]] bool is_logarithmic() const { return spec.logarithmic && low > 0; }

  [[nodiscard]] double coordinate_of(double value) const {
    value = std::clamp(value, low, high);
    if (!is_real()) return value;
    return is_logarithmic() ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  }

  // Every choice, or else up to `count` coordinates from one end of the range to the other.
  [[nodiscard]] std::vector<double> spread(int count) const {
    if (spec.kind == ParamKind::choice) count = static_cast<int>(spec.choices.size());
    std::vector<double> coordinates(count);
    for (int k = 0; k < count; ++k) {
      const double share = k / std::max(count - 1.0, 1.0);
      coordinates[k] = is_real() ? share : std::round(std::lerp(low, high, share));
    }
    coordinates.erase(std::ranges::unique(coordinates).begin(), coordinates.end());
    return coordinates;
  }

  // Six digits are finer than the search, and read well in a graph file.
  [[nodiscard]] ParamValue value_at(double at, int digits = 6) const {
    if (spec.kind == ParamKind::choice) return spec.choices[static_cast<size_t>(at)];
    if (!is_real()) return at;
    const double value = is_logarithmic() ? low * std::pow(high / low, at) : std::lerp(low, high, at);
    if (value == 0) return value;
    const double decimals = digits - 1 - std::floor(std::log10(std::abs(value)));
    const double scale = std::pow(10.0, std::clamp(decimals, 0.0, 22.0));
    return std::clamp(std::round(value * scale) / scale, low, high);
  }

  // With the fewest digits that keep it within `slack` of the coordinate.
  [[nodiscard]] ParamValue round_value_at(double at, double slack) const {
    for (int digits = 1; is_real() && digits < 15; ++digits) {
      ParamValue value = value_at(at, digits);
      if (std::abs(coordinate_of(std::get<double>(value)) - at) <= slack) return value;
    }
    return value_at(at);
  }
};

const Node& node_to_vary(const Graph& graph, const std::string& id) {
  std::vector<std::string> outputs = graph.ids_of(output_filter);
  if (outputs.empty()) throw Error("the graph has no output node; add one");
  outputs.resize(1);
  std::vector<std::string> ids;
  for (const Node* node : evaluation_order(graph, outputs)) {
    if (node->id == id && node->bypass) throw Error("the node is bypassed");
    if (node->id == id) return *node;
    ids.push_back(node->id);
  }
  if (graph.find(id) != nullptr) throw Error("output " + in_quotes(outputs[0]) + " does not depend on it");
  throw Error("there is no node " + in_quotes(id) + "; did you mean " + in_quotes(nearest_name(id, ids)) +
              "?");
}

Dimension dimension_of(const Graph& graph, const VariedParam& varied) {
  const Node& node = node_to_vary(graph, varied.node);
  const FilterSpec filter = spec_of(node, *find_filter(node.filter));
  const ParamSpec* spec = filter.find_param(varied.param);
  if (spec == nullptr) throw Error(unknown_param_message(filter, varied.param));
  if (spec->kind == ParamKind::text) throw Error("it is text; vary a number or a choice");
  const ParamValue present = plain_value(*spec, param_value(node, *spec));
  if (spec->kind == ParamKind::choice) {
    if (varied.range) throw Error("a choice has no range");
    const auto index =
        std::ranges::find(spec->choices, std::get<std::string>(present)) - spec->choices.begin();
    return {*spec, 0, static_cast<double>(spec->choices.size() - 1), static_cast<double>(index)};
  }

  const double value = std::get<double>(present);
  const auto [low, high] =
      varied.range.value_or(std::pair{std::min(spec->slider_min, value), std::max(spec->slider_max, value)});
  for (const double end : {low, high}) {
    if (const std::string complaint = bad_value_message(*spec, end); !complaint.empty())
      throw Error(complaint);
  }
  if (low >= high) throw Error("its range must go from a lower number to a higher one");
  Dimension dimension{*spec, low, high};
  dimension.start = dimension.coordinate_of(value);
  return dimension;
}

std::vector<Dimension> dimensions_of(const Graph& graph, const std::vector<VariedParam>& all) {
  std::vector<Dimension> dimensions;
  for (const VariedParam& varied : all) {
    try {
      if (std::ranges::count(all, varied.name(), &VariedParam::name) > 1) throw Error("it is named twice");
      dimensions.push_back(dimension_of(graph, varied));
    } catch (const Error& error) {
      throw Error("cannot vary " + in_quotes(varied.name()) + ": " + error.what());
    }
  }
  return dimensions;
}

std::vector<ScoredGraph> scored_graphs(const MatchProblem& problem, const std::vector<ParamValue>& values) {
  const Graph graph = with_values(problem.graph, problem.varied, values);
  std::vector<ScoredGraph> graphs;
  for (const MatchPair& pair : problem.pairs) {
    try {
      graphs.emplace_back(graph, pair.inputs, pair.reference,
                          problem.metric == MatchMetric::psnr ? "psnr" : "ssim", pair.scoring);
    } catch (const Error& error) {
      throw Error((pair.name.empty() ? "" : pair.name + ": ") + error.what());
    }
  }
  return graphs;
}

double score_of(const MatchBadness& badness) { return -badness.loss < exact_psnr ? -badness.loss : endless; }

MatchBadness badness_of(Backend& backend, const std::vector<ScoredGraph>& graphs,
                        const std::stop_token& stop) {
  MatchBadness sum{0, 0};
  for (const ScoredGraph& graph : graphs) {
    const ScoredGraph::Outcome outcome = graph.run(backend, stop);
    sum.skipped += static_cast<double>(outcome.skipped);
    sum.loss -= std::min(outcome.score, exact_psnr);
  }
  if (graphs.empty() || !std::isfinite(sum.loss)) return {};
  return {sum.skipped, sum.loss / static_cast<double>(graphs.size())};
}

Job job_as_saved(const Graph& graph, const MatchPair& pair) {
  return {std::make_shared<const Pipeline>(lower(with_source_size(graph, pair.reference->size()),
                                                 infos_of(pair.inputs), counts_of(pair.inputs).depth)),
          pair.inputs};
}

ScoreOptions one_score(const MatchProblem& problem, const MatchPair& pair) {
  const bool is_psnr = problem.metric == MatchMetric::psnr;
  return {.luma = pair.scoring.luma,
          .region = pair.scoring.region,
          .psnr = is_psnr,
          .ssim = !is_psnr,
          .flip = false};
}

// So that the kernels of the final scores compile beside the search's own, and not after it.
void prepare_final_scores(Backend& backend, const MatchProblem& problem,
                          const std::vector<ParamValue>& values) {
  const MatchPair& pair = problem.pairs.front();
  const Job job = job_as_saved(with_values(problem.graph, problem.varied, values), pair);
  const auto blank = std::make_shared<const Image>(job.pipeline->outputs.front().info);
  prepare_scores(backend, pair.reference, blank, one_score(problem, pair));
  backend.prepare(job, Mode::fused);
}

// What `fuselab-cli compare` would say of the saved results.
double score_as_saved(Backend& backend, const MatchProblem& problem, const std::vector<ParamValue>& values,
                      const std::stop_token& stop) {
  const Graph graph = with_values(problem.graph, problem.varied, values);
  double sum = 0;
  for (const MatchPair& pair : problem.pairs) {
    const auto result = std::make_shared<const Image>(
        std::move(backend.run(job_as_saved(graph, pair), Mode::fused, stop).outputs.front()));
    const Scores scores = score_images(backend, pair.reference, result, one_score(problem, pair), stop);
    sum += std::min(problem.metric == MatchMetric::psnr ? scores.psnr : scores.ssim, exact_psnr);
  }
  return std::isfinite(sum) ? score_of({0, -sum / static_cast<double>(problem.pairs.size())}) : -endless;
}

class Search {
 public:
  Search(Backend& backend, const MatchProblem& problem, const std::function<void(const Match&)>& on_progress,
         std::stop_token stop, MatchMemory& memory)
      : backend_(backend),
        problem_(problem),
        on_progress_(on_progress),
        stop_(std::move(stop)),
        memory_(memory),
        dimensions_(dimensions_of(problem.graph, problem.varied)) {
    for (const Dimension& dimension : dimensions_) {
      if (dimension.is_real()) reals_.push_back(best_.size());
      best_.push_back(dimension.start);
    }
  }

  Match run() {
    const std::vector<ParamValue> first_values = values_at(best_);
    const std::vector<ScoredGraph> first = lowered(best_);  // Only here is a graph that cannot run an error.
    prepare_final_scores(backend_, problem_, first_values);
    first.front().prepare(backend_);
    for (const size_t i : reals_) prepare(scan_of(i));
    badness_at(best_);
    for (const size_t i : reals_) {
      for (const Point& point : scan_of(i)) badness_at(point);
    }
    fit_reals(best_, rough_step, rough_tolerance);
    walk_the_others();
    // A simplex can go flat against a bound or in a narrow valley, so a new one checks where it ended.
    for (int attempt = 0; attempt < 4; ++attempt) {
      const Point before = best_;
      fit_reals(best_, fine_step, fine_tolerance);
      if (std::ranges::all_of(reals_, [&](size_t i) { return std::abs(best_[i] - before[i]) < fine_step; }))
        break;
    }
    if (least_.loss == endless) throw Error("there is no score, as every result tried is NaN or infinite");
    match_.score = score_as_saved(backend_, problem_, match_.values, stop_);
    match_.first_score = score_as_saved(backend_, problem_, first_values, stop_);
    return match_;
  }

 private:
  using Point = std::vector<double>;

  [[nodiscard]] std::vector<ParamValue> values_at(const Point& point) const {
    std::vector<ParamValue> values(point.size());
    for (size_t i = 0; i < point.size(); ++i) values[i] = dimensions_[i].value_at(point[i]);
    return values;
  }

  [[nodiscard]] std::vector<ScoredGraph> lowered(const Point& point) const {
    return scored_graphs(problem_, values_at(point));
  }

  // None for values that a filter refuses, or that change the result's size.
  [[nodiscard]] std::vector<ScoredGraph> lowered_if_possible(const Point& point) const {
    try {
      return lowered(point);
    } catch (const Error&) {
      return {};
    }
  }

  // Where these points need kernels of their own, they compile side by side.
  void prepare(const std::vector<Point>& points) {
    for (const Point& point : points) {
      if (memory_.contains(values_at(point))) continue;
      for (const ScoredGraph& graph : lowered_if_possible(point)) graph.prepare(backend_);
    }
  }

  MatchBadness badness_at(const Point& point) {
    throw_if_cancelled(stop_);
    const std::vector<ParamValue> values = values_at(point);
    const bool is_remembered = memory_.contains(values);
    if (!is_remembered) memory_.emplace(values, badness_of(backend_, lowered_if_possible(point), stop_));
    const MatchBadness badness = memory_.at(values);
    if (!tried_.insert(values).second) return badness;

    const bool is_first = match_.evaluations++ == 0;
    if (is_first || badness < least_) {
      least_ = badness;
      best_ = point;
      match_.values = values;
      match_.score = score_of(badness);
    }
    if (is_first) match_.first_score = match_.score;
    if (on_progress_ && !is_remembered) on_progress_(match_);
    return badness;
  }

  // The best point so far, with one coordinate changed to each of these.
  [[nodiscard]] std::vector<Point> moved_to(size_t i, const std::vector<double>& coordinates) const {
    std::vector<Point> points(coordinates.size(), best_);
    for (size_t k = 0; k < points.size(); ++k) points[k][i] = coordinates[k];
    return points;
  }

  [[nodiscard]] std::vector<Point> scan_of(size_t i) const { return moved_to(i, {0.1, 0.3, 0.5, 0.7, 0.9}); }

  void fit_reals(Point point, double step, double tolerance) {
    Point start(reals_.size());
    for (size_t k = 0; k < reals_.size(); ++k) start[k] = point[reals_[k]];
    const auto badness_with = [&](const Point& reals) {
      for (size_t k = 0; k < reals_.size(); ++k) point[reals_[k]] = reals[k];
      return badness_at(point);
    };
    descend_simplex(badness_with, start, step, tolerance);
  }

  // Says whether one of them is the new best.
  bool try_coordinates(size_t i, std::vector<double> coordinates) {
    const double before = best_[i];
    std::erase(coordinates, before);
    const std::vector<Point> points = moved_to(i, coordinates);
    prepare(points);
    for (const Point& point : points) fit_reals(point, rough_step, rough_tolerance);
    return best_[i] != before;
  }

  // Makes one move, if any helps.
  bool step_along(size_t i) {
    const Dimension& dimension = dimensions_[i];
    if (dimension.spec.kind == ParamKind::choice) return try_coordinates(i, dimension.spread(0));
    // No scan here: the far end of a radius's slider can cost a thousand times as much as the near one.
    const double from = best_[i];
    for (auto stride = std::max<int64_t>(2, std::llround(std::abs(from) / 4)); stride > 0; stride /= 2) {
      const auto reach = static_cast<double>(stride);
      if (try_coordinates(i, {dimension.coordinate_of(from - reach), dimension.coordinate_of(from + reach)}))
        return true;
    }
    return false;
  }

  // They take turns, or the first would run far off to make up for a wrong value of the second.
  void walk_the_others() {
    for (bool moved = true; moved;) {
      moved = false;
      for (size_t i = 0; i < dimensions_.size(); ++i) moved |= !dimensions_[i].is_real() && step_along(i);
    }
  }

  Backend& backend_;
  const MatchProblem& problem_;
  const std::function<void(const Match&)>& on_progress_;
  std::stop_token stop_;
  MatchMemory& memory_;
  std::vector<Dimension> dimensions_;
  std::vector<size_t> reals_;  // Indices into dimensions_.
  std::set<std::vector<ParamValue>> tried_;
  Point best_;
  MatchBadness least_;
  Match match_;
};

}  // namespace

Match match_reference(Backend& backend, const MatchProblem& problem,
                      const std::function<void(const Match&)>& on_progress, const std::stop_token& stop,
                      MatchMemory* memory) {
  if (problem.pairs.empty()) throw Error("there is no pair of images to match");
  // The search takes the same path every time, so it resumes by walking the known part at no cost.
  MatchMemory own;
  return Search(backend, problem, on_progress, stop, memory != nullptr ? *memory : own).run();
}

std::vector<std::vector<ParamValue>> sweep_values(const Graph& graph, const std::vector<VariedParam>& varied,
                                                  int steps) {
  steps = std::max(steps, 2);
  std::vector<std::vector<ParamValue>> axes;
  for (const Dimension& dimension : dimensions_of(graph, varied)) {
    std::vector<ParamValue>& values = axes.emplace_back();
    for (const double at : dimension.spread(steps))
      values.push_back(dimension.round_value_at(at, at == 0 || at == 1 ? 1e-9 : 0.05 / steps));
  }
  return axes;
}

Graph with_values(Graph graph, const std::vector<VariedParam>& varied,
                  const std::vector<ParamValue>& values) {
  for (size_t i = 0; i < varied.size(); ++i) graph.find(varied[i].node)->params[varied[i].param] = values[i];
  return graph;
}

}  // namespace fuselab
