// The controls for a filter's choices and the plan's, each with a button that races its options.
#pragma once

#include "app/probe.hpp"
#include "engine/inspecting/choice_race.hpp"
#include "engine/session/study.hpp"

namespace fuselab {

class ChoiceControls {
 public:
  ChoiceControls(Lab& lab, Probe& probe);

  void draw(const ChoiceName& choice);
  // A section that folds, with the node's plan choices or, for none, the graph's.
  void draw_plan(const Node* node);
  // Stops the work for whatever this frame did not show.
  void end_frame();

 private:
  struct Subject {
    Candidate candidate;
    ChoiceName choice;
    std::string card;

    bool operator==(const Subject&) const = default;
  };
  using Races = Study<Subject, ChoiceRace>;
  using Refusals = Study<Subject, std::vector<Refusal>>;

  [[nodiscard]] std::optional<Subject> subject_for(const ChoiceName& choice) const;
  void draw_race(const ChoiceName& choice, const ParamSpec& spec);
  std::vector<Refusal> refusals_of(const std::string& node);
  void draw_plan_heading(const PlanChoices& chosen, bool of_graph);

  Lab& lab_;
  Probe& probe_;
  Races races_;
  Refusals refusals_;
  std::optional<ChoiceName> raced_;
  int frames_to_scroll_ = 0;   // Until a race that has just opened is brought into sight.
  bool awaiting_end_ = false;  // Of that race.
  bool race_shown_ = false, refusals_shown_ = false, unfolded_ = false;
};

}  // namespace fuselab
