// The Kernels tab: one kernel's facts, beside its source, its PTX, the roofline or the timeline.
#pragma once

#include "app/inspector/kernel_plots.hpp"
#include "app/inspector/source_view.hpp"
#include "app/menu_bar.hpp"
#include "engine/session/study.hpp"

namespace fuselab {

class KernelsPanel {
 public:
  KernelsPanel(Lab& lab, Probe& probe);

  void draw(const ImRect& area);
  // In each frame in which it is not drawn: it stops its work.
  void rest();
  void draw_overlay(const ShownPane& pane) const;
  std::vector<Command> commands();

 private:
  struct Subject {
    Candidate candidate;
    std::string card;
    int plans_tuned = 0;

    bool operator==(const Subject&) const = default;
  };
  // A plan with no registers yet comes first.
  using Inspections = Study<Subject, Inspection>;
  using Timelines = Study<Subject, PerMode<Timeline>>;
  using Assemblies = Study<std::pair<std::string, int>, std::string>;  // Of a source, for an architecture.

  void ask();
  void follow_reply();
  void select(size_t kernel);
  [[nodiscard]] const InspectedKernel& kernel() const { return shown_->kernels[selected_]; }
  [[nodiscard]] const InspectedFunction* function() const;
  [[nodiscard]] ImU32 colour_of(size_t index) const;
  [[nodiscard]] std::string footnote() const;

  void draw_kernel_choice(const ImRect& area);
  void draw_card_choice(float width);
  void draw_facts(const ImRect& area);
  void draw_page_choice(const ImRect& area);
  void draw_page(const ImRect& area);
  void draw_text_page(SourceView& text, const ImRect& area);
  void draw_ptx(const ImRect& area);
  void draw_timeline();

  Lab& lab_;
  Probe& probe_;
  Inspections inspections_;
  Timelines timelines_;
  Assemblies assemblies_;
  std::shared_ptr<const Inspection> shown_;  // Null while there is none to show.
  bool is_current_ = false;                  // Otherwise it is of an earlier graph, and is dimmed.
  Mode shown_mode_ = Mode::fused;
  size_t selected_ = 0, function_ = 0;
  SourceView source_, ptx_;
  std::shared_ptr<const std::string> shown_ptx_;
};

}  // namespace fuselab
