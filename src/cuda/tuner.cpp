#include "cuda/tuner.hpp"

#include <algorithm>
#include <limits>

#include "cuda/stopwatch.hpp"

namespace fuselab {
namespace {

constexpr int rivals_a_kernel = 8;
// A rival must win by more than timing's noise to unseat the model's choice.
constexpr double clear_win = 0.99;

// One way to cut the graph. Heat r runs every kernel's r-th rival, so each is timed among its neighbours.
struct Entrant {
  double eagerness = 1;
  std::vector<Program> heats;
};

class Tuner {
 public:
  Tuner(Gpu& gpu, Programs& programs, const Job& job, Mode mode, std::stop_token stop)
      : gpu_(gpu),
        programs_(programs),
        job_(job),
        pipeline_(*job.pipeline),
        mode_(mode),
        stop_(std::move(stop)) {}

  void run() {
    std::vector<Entrant> entrants;
    // The model's own cuts, fewer, more, and all of the staged plan's.
    for (const double eagerness : {1.0, 1.3, 0.8, 0.0}) {
      const Plan plan = plan_for(eagerness);
      const auto same_cuts = [&](const Entrant& other) {
        return std::ranges::equal(plan, other.heats.front().plan, [](const Kernel& a, const Kernel& b) {
          return a.group.stages == b.group.stages;
        });
      };
      // The model is not so far off that a plan it finds much slower could win.
      const bool hopeless = !entrants.empty() && Program{plan, {}}.predicted_us() >
                                                     1.5 * entrants.front().heats.front().predicted_us();
      if (!hopeless && std::ranges::none_of(entrants, same_cuts))
        entrants.push_back({eagerness, make_heats(plan)});
    }

    for (const Entrant& entrant : entrants) record_fastest_tilings(entrant.heats);
    programs_.log().record_eagerness(plan_key(pipeline_, mode_),
                                     entrants.size() == 1 ? 1 : fastest_cuts(entrants));
  }

 private:
  [[nodiscard]] Plan plan_for(double eagerness) const {
    return make_plan(pipeline_, programs_.device(), {{mode_, {}, eagerness}, &programs_.log().experience, 0});
  }

  [[nodiscard]] bool is_tuned(const Kernel& kernel) const {
    return !is_tunable(pipeline_, kernel.group) ||
           programs_.log().experience.fastest.contains(shape_of(pipeline_, kernel.group));
  }

  std::vector<Program> make_heats(const Plan& plan) {
    std::vector<Program> heats{{plan, {}}};
    for (size_t k = 0; k < plan.size(); ++k) {
      if (is_tuned(plan[k])) continue;
      std::vector<Kernel> rivals =
          rival_kernels(pipeline_, plan[k].group, programs_.device(), rivals_a_kernel);
      if (heats.size() < rivals.size()) heats.resize(rivals.size(), {plan, {}});
      for (size_t r = 0; r < rivals.size(); ++r) heats[r].plan[k] = std::move(rivals[r]);
    }
    for (Program& heat : heats) heat.compile(pipeline_, programs_.queue(), CompileQueue::Turn::last);
    return heats;
  }

  void record_fastest_tilings(const std::vector<Program>& heats) {
    const Plan& plan = heats.front().plan;
    if (std::ranges::all_of(plan, [&](const Kernel& kernel) { return is_tuned(kernel); })) return;

    for (const Program& heat : heats) heat.wait(stop_);
    std::vector<double> least_us(plan.size(), std::numeric_limits<double>::infinity());
    std::vector<const Tiling*> fastest(plan.size());
    for (const Program& heat : heats) {
      const RunReport report = time_program(gpu_, job_, heat, Effort::benchmark, stop_);
      for (size_t k = 0; k < plan.size(); ++k) {
        if (heat.spills(k) || report.kernels[k].us > clear_win * least_us[k]) continue;
        least_us[k] = report.kernels[k].us;
        fastest[k] = &heat.plan[k].schedule.tiling;
      }
    }
    for (size_t k = 0; k < plan.size(); ++k) {
      if (fastest[k] != nullptr && !is_tuned(plan[k])) {
        programs_.log().record_tiling(shape_of(pipeline_, plan[k].group), *fastest[k]);
      }
    }
  }

  double fastest_cuts(const std::vector<Entrant>& entrants) {
    double least_us = std::numeric_limits<double>::infinity();
    double eagerness = 1;
    for (const Entrant& entrant : entrants) {
      Program program{plan_for(entrant.eagerness), {}};
      program.compile(pipeline_, programs_.queue());
      const double us = time_program(gpu_, job_, program, Effort::benchmark, stop_).us;
      if (us > clear_win * least_us) continue;
      least_us = us;
      eagerness = entrant.eagerness;
    }
    return eagerness;
  }

  Gpu& gpu_;
  Programs& programs_;
  const Job& job_;
  const Pipeline& pipeline_;
  Mode mode_;
  std::stop_token stop_;
};

}  // namespace

void tune_plan(Gpu& gpu, Programs& programs, const Job& job, Mode mode, const std::stop_token& stop) {
  Tuner(gpu, programs, job, mode, stop).run();
}

}  // namespace fuselab
