// Searches a graph's parameters for the result that is closest to a reference.
#pragma once

#include <compare>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "engine/comparing/scores.hpp"
#include "engine/comparing/sheet_terms.hpp"

namespace fuselab {

struct MatchPair {
  std::vector<SharedImage> inputs;  // One for each input node.
  SharedImage reference;            // For the first output node.
  ScoreOptions scoring = {};
  std::string name = {};  // For errors.
};

enum class MatchMetric { psnr, ssim };

struct MatchProblem {
  Graph graph;
  std::vector<VariedParam> varied;
  std::vector<MatchPair> pairs;
  MatchMetric metric = MatchMetric::psnr;
};

struct Match {
  std::vector<ParamValue> values;  // One for each varied parameter.
  // At the end, both scores are of results that are rounded as their files would be. On the way they are not,
  // as rounding would put steps into the slope that the search descends.
  double score = 0;        // The mean over the pairs. PSNR is infinite if all match exactly.
  double first_score = 0;  // That of the values that the search began with.
  int evaluations = 0;
};

// Fewer skipped samples come first, or a result could win by being NaN wherever it is wrong.
struct MatchBadness {
  double skipped = std::numeric_limits<double>::infinity(), loss = skipped;

  auto operator<=>(const MatchBadness&) const = default;
};

// What has been evaluated of one problem. A search that is given it again goes on where it was stopped.
using MatchMemory = std::map<std::vector<ParamValue>, MatchBadness>;

// `on_progress` is given the best so far after each evaluation, so a search that is cancelled, which throws
// Cancelled, still leaves a result. Throws an Error if a parameter cannot be varied or the graph cannot run.
Match match_reference(Backend& backend, const MatchProblem& problem,
                      const std::function<void(const Match&)>& on_progress = {},
                      const std::stop_token& stop = {}, MatchMemory* memory = nullptr);

// For each parameter, the values that a sweep tries: every choice, or up to `steps` round numbers from one
// end of its range to the other. Throws as match_reference() does.
std::vector<std::vector<ParamValue>> sweep_values(const Graph& graph, const std::vector<VariedParam>& varied,
                                                  int steps);

Graph with_values(Graph graph, const std::vector<VariedParam>& varied, const std::vector<ParamValue>& values);

}  // namespace fuselab
