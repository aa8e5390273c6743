// "Match the reference" in the window: one search in the background, whose result becomes one step of undo.
#pragma once

#include <filesystem>
#include <optional>

#include "app/lab.hpp"
#include "engine/comparing/match_reference.hpp"
#include "engine/comparing/sheet.hpp"
#include "engine/session/study.hpp"

namespace fuselab {

struct MatchOrder {
  Candidate judged;
  std::vector<VariedParam> varied;
  MatchMetric metric = MatchMetric::psnr;
  ScoreOptions scoring{};
  SharedImage reference{};
  // With no reference: the images for the first input, and the references that have their names.
  std::filesystem::path inputs{}, references{};
  NodeParams reference_levels{};  // For with_levels().
};

struct MatchProgress {
  Match best;
  std::vector<double> scores;  // The best after each evaluation.
  size_t pairs = 0;            // That have loaded.
  std::vector<std::string> unpaired;
};

class MatchRun {
 public:
  enum class Status { idle, searching, adopted, offered, failed };

  explicit MatchRun(Lab& lab) : lab_(lab) {}

  void start(MatchOrder order);
  // The best so far is then offered.
  void cancel();
  // Once in every frame. A finished search is adopted, unless the user has changed one of its parameters.
  void update(bool hand_is_busy);
  // Sets the parameters to the best values, and leaves all else as it is now.
  void adopt();

  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] const MatchProgress& progress() const { return progress_; }
  [[nodiscard]] const MatchOrder& order() const { return order_; }
  // Why it failed, or why its result is only offered.
  [[nodiscard]] const std::string& reason() const { return reason_; }
  // "28.31 dB, from 26.02 dB"
  [[nodiscard]] std::string describe_scores() const;

 private:
  struct Work;

  void finish();

  Lab& lab_;
  MatchOrder order_;
  std::optional<Study<std::shared_ptr<Work>, MatchProgress>> study_;  // Its end frees a folder's images.
  Status status_ = Status::idle;
  MatchProgress progress_;
  std::string reason_;
  int graph_number_ = 0;
};

}  // namespace fuselab
