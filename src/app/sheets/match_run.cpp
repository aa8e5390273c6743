#include "app/sheets/match_run.hpp"

#include <chrono>

#include "app/sheets/tuned_params.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "engine/image_folder.hpp"
#include "graph/input_settings.hpp"
#include "io/image_file.hpp"

namespace fuselab {

// Only the worker uses it. It outlasts an interruption, so that nothing is loaded or evaluated twice.
struct MatchRun::Work {
  using Context = Study<std::shared_ptr<Work>, MatchProgress>::Context;
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds between_reports{30};  // A GPU evaluates more often than that.
  static constexpr std::chrono::milliseconds turn{250};            // Then the studies that wait have theirs.

  explicit Work(MatchOrder given)
      : order(std::move(given)),
        problem{graph_ending_at(order.judged.graph, order.judged.node), order.varied, {}, order.metric} {}

  MatchProgress run(const Context& context) {
    resumed = Clock::now();
    if (problem.pairs.empty() && order.reference) {
      problem.pairs = {{order.judged.inputs,
                        with_levels(context.backend, order.reference, order.reference_levels, context.stop),
                        order.scoring}};
    }
    if (!order.reference) load_pairs(context);
    progress.pairs = problem.pairs.size();
    const auto note = [&](const Match& best) {
      progress.best = best;
      progress.scores.push_back(best.score);
      report(context);
    };
    progress.best = match_reference(context.backend, problem, note, context.stop, &memory);
    return progress;
  }

  // After each new step, so every turn makes at least one.
  void report(const Context& context) {
    const Clock::time_point now = Clock::now();
    if (now - reported >= between_reports) {
      reported = now;
      context.so_far(progress);
    }
    if (now - resumed >= turn) throw Cancelled();
  }

  void list_files() {
    if (order.judged.inputs.empty())
      throw Error("the graph has no input node to put the folder's images into");
    const ImageFolder inputs = list_images(order.inputs);
    FolderPairs found = pair_by_name(list_images(order.references), inputs);
    files = std::move(found.pairs);
    for (const Unpaired& lone : found.unpaired) progress.unpaired.push_back(lone.file.string());
  }

  void load_pairs(const Context& context) {
    if (files.empty()) list_files();
    const Graph& graph = order.judged.graph;
    const ReadOptions reading{ignores_profile(*graph.find(graph.ids_of(input_filter).front()))};
    while (problem.pairs.size() < files.size()) {
      throw_if_cancelled(context.stop);
      const auto& [reference, input] = files[problem.pairs.size()];
      MatchPair pair{order.judged.inputs, load_shared(reference), order.scoring, reference.string()};
      pair.inputs.front() = load_shared(input, reading);
      problem.pairs.push_back(std::move(pair));
      progress.pairs = problem.pairs.size();
      report(context);
    }
  }

  MatchOrder order;
  MatchProblem problem;
  std::vector<FolderPairs::Pair> files;
  MatchMemory memory;
  MatchProgress progress;
  Clock::time_point reported, resumed;
};

void MatchRun::start(MatchOrder order) {
  order_ = std::move(order);
  status_ = Status::searching;
  progress_ = {};
  reason_.clear();
  graph_number_ = lab_.graphs_opened();
  study_.emplace(
      lab_.session, Pace::at_rest,
      [](const std::shared_ptr<Work>& work, const Work::Context& context) { return work->run(context); });
  study_->ask(std::make_shared<Work>(order_));
}

void MatchRun::cancel() {
  study_.reset();
  status_ = progress_.best.values.empty() ? Status::idle : Status::offered;
  reason_ = "Cancelled.";
}

void MatchRun::update(bool hand_is_busy) {
  if (graph_number_ != lab_.graphs_opened()) {
    study_.reset();
    status_ = Status::idle;
  }
  if (!study_) return;
  const auto reply = study_->reply();
  if (reply.answer) progress_ = *reply.answer;
  // The result must not become part of a drag's step of undo, or land under a value that is being typed.
  if (!reply.complete || hand_is_busy) return;
  study_.reset();
  if (reply.answer) return finish();
  status_ = Status::failed;
  reason_ = "The search failed: " + reply.error;
  if (lab_.view.tab != Tab::tune) lab_.complain(reason_);
}

void MatchRun::finish() {
  for (const VariedParam& varied : order_.varied) {
    const Node *now = lab_.graph().find(varied.node), *then = order_.judged.graph.find(varied.node);
    if (now != nullptr && present_value(*now, varied.param) == present_value(*then, varied.param)) continue;
    status_ = Status::offered;
    reason_ = "You changed " + varied.name() + " meanwhile, so your values stay.";
    return lab_.say("The search has ended. " + reason_ + " The Tune tab offers its result.");
  }
  adopt();
  const std::optional<Candidate> now = lab_.candidate(order_.judged.node);
  if (now && (now->inputs != order_.judged.inputs ||
              with_values(now->graph, order_.varied, progress_.best.values) !=
                  with_values(order_.judged.graph, order_.varied, progress_.best.values))) {
    reason_ = "Its scores are of the graph as it was when the search began.";
  }
}

void MatchRun::adopt() {
  lab_.document.commit();
  for (size_t i = 0; i < progress_.best.values.size(); ++i) {
    if (Node* node = lab_.graph().find(order_.varied[i].node))
      adopt_value(*node, order_.varied[i].param, progress_.best.values[i]);
  }
  lab_.document.commit();
  show_as_result(lab_, order_.judged.node);
  status_ = Status::adopted;
  reason_.clear();
  lab_.say("Tuned to " + describe_scores() + ". Ctrl+E exports the picture.");
}

std::string MatchRun::describe_scores() const {
  const Ranking ranking = order_.metric == MatchMetric::psnr ? Ranking::psnr : Ranking::ssim;
  const auto text = [&](double score) { return format_score(ranking, {.psnr = score, .ssim = score}); };
  return text(progress_.best.score) + ", from " + text(progress_.best.first_score);
}

}  // namespace fuselab
