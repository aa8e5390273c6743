#include "engine/lessons/figures.hpp"

#include <algorithm>
#include <numeric>

#include "backend/instruments.hpp"
#include "backend/job_for_mode.hpp"
#include "backend/typical_time.hpp"
#include "compiler/explain.hpp"
#include "compiler/lower.hpp"
#include "compiler/refusals.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "cpu/cpu_backend.hpp"
#include "engine/comparing/scores.hpp"
#include "engine/inspecting/inspection.hpp"
#include "engine/inspecting/race.hpp"
#include "engine/lessons/library.hpp"
#include "engine/test_image.hpp"

namespace fuselab::lessons {
namespace {

// Every input node shows the same image.
Candidate candidate_of(const Graph& graph, const SharedImage& input) {
  return {{}, graph, std::vector(graph.ids_of(input_filter).size(), input), result_of(graph)};
}

double sum_of(std::span<const double> numbers) { return std::reduce(numbers.begin(), numbers.end()); }

// The back ends and the input images of one step's figures.
class Workshop {
 public:
  explicit Workshop(Backend& backend) : backend_(backend) {}

  Backend& backend_for(const Setup& setup) { return setup.on == Processor::cpu ? cpu() : backend_; }

  SharedImage input(Size size, const std::optional<Graph>& recipe) {
    for (const Made& made : images_) {
      if (made.size == size && made.recipe == recipe) return made.image;
    }
    const SharedImage image = recipe ? made_by(*recipe, size) : test_image_at(size);
    images_.push_back({size, recipe, image});
    return image;
  }

  Candidate candidate(const Setup& setup) {
    const bool has_input = !setup.graph.ids_of(input_filter).empty();
    return candidate_of(setup.graph, has_input ? input(setup.size, setup.image) : nullptr);
  }

 private:
  struct Made {
    Size size;
    std::optional<Graph> recipe;
    SharedImage image;
  };

  Backend& cpu() {
    if (backend_.instruments() == nullptr) return backend_;
    if (!cpu_) cpu_ = make_cpu_backend();
    return *cpu_;
  }

  SharedImage made_by(const Graph& recipe, Size size) {
    const Job job = job_of(candidate({recipe, size, std::nullopt}));
    return std::make_shared<const Image>(std::move(cpu().run(job, Mode::fused, {}).outputs.front()));
  }

  Backend& backend_;
  std::unique_ptr<Backend> cpu_;
  std::vector<Made> images_;
};

// One trial at work. What several quantities share is found once.
class TrialRun {
 public:
  TrialRun(const Trial& trial, Workshop& workshop, std::stop_token stop)
      : trial_(trial),
        mode_(trial.setup.mode),
        workshop_(workshop),
        backend_(workshop.backend_for(trial.setup)),
        gpu_(backend_.instruments()),
        stop_(std::move(stop)) {}

  [[nodiscard]] std::string card() const { return gpu_ == nullptr ? h100_profile().name : backend_.device(); }

  [[nodiscard]] std::string device() const {
    const auto is_measured = [](Quantity quantity) { return info_of(quantity).is_measured; };
    return std::ranges::any_of(trial_.quantities, is_measured) ? backend_.device() : card();
  }

  std::vector<double> numbers() {
    if (trial_.quantities.front() == Quantity::row) return middle_row();
    std::vector<double> found;
    found.reserve(trial_.quantities.size());
    for (const Quantity quantity : trial_.quantities) found.push_back(number(quantity));
    return found;
  }

 private:
  double number(Quantity quantity) {
    using enum Quantity;
    using Kind = Span::Kind;
    switch (quantity) {
      case time: return trial_.kernel == 0 ? report().us : chosen(report().kernels).front().us;
      case one_by_one: return timeline().us(Kind::kernel) + timeline().us(Kind::gap);
      case upload: return timeline().us(Kind::upload);
      case download: return timeline().us(Kind::download);
      case with_transfers: return timeline().us();
      case to_surface:
      case to_host: return time_of_drawing(quantity == to_surface);
      case latency: return gpu_->read_latency(trial_.setup.size.area() * 4, trial_.of == "texture", stop_);
      case kernels: return static_cast<double>(traffic().size());
      case bytes: return total_traffic();
      case registers: return std::ranges::max(facts("registers"));
      case spills: return std::ranges::max(facts("spill_bytes"));
      case shared: return std::ranges::max(facts("shared_bytes"));
      case occupancy: return std::ranges::min(facts("occupancy"));
      case operations: return sum_of(facts("operations_with_aprons"));
      case barriers: return sum_of(facts("barriers"));
      case psnr: return peak_signal_to_noise();
      case difference: return largest_difference();
      case row:
      case value: break;
    }
    return value_of_node();
  }

  // A bar must not bear the name of a choice that the plan could not honour.
  const Job& job() {
    if (job_) return *job_;
    job_ = job_for_mode(job_of(workshop_.candidate(trial_.setup)), mode_);
    if (gpu_ == nullptr) return *job_;
    const std::vector<Refusal> refused =
        refusals(*job_->pipeline, gpu_->plan(*job_, mode_, stop_).plan, mode_);
    if (!refused.empty()) throw Error(refused.front().reason);
    return *job_;
  }

  const RunReport& report() {
    if (!report_) report_ = backend_.measure(job(), mode_, gpu_ ? Effort::benchmark : Effort::glance, stop_);
    return *report_;
  }

  const Timeline& timeline() {
    if (!timeline_) timeline_ = gpu_->timeline(job(), mode_, stop_);
    return *timeline_;
  }

  template <class Item>
  [[nodiscard]] std::span<const Item> chosen(const std::vector<Item>& kernels) const {
    if (trial_.kernel > kernels.size()) throw Error("the plan has only " + counted(kernels.size(), "kernel"));
    return trial_.kernel == 0 ? std::span(kernels) : std::span(kernels).subspan(trial_.kernel - 1, 1);
  }

  // Of each kernel. With no GPU, the plan is that for an H100.
  std::vector<double> traffic() {
    std::vector<double> moved;
    const auto add = [&](const auto& kernels) {
      for (const auto& kernel : kernels)
        moved.push_back(static_cast<double>(kernel.bytes_read + kernel.bytes_written));
    };
    gpu_ != nullptr ? add(report().kernels) : add(explain(*job().pipeline, mode_, h100_profile()));
    return moved;
  }

  double total_traffic() {
    const std::vector<double> moved = traffic();
    return sum_of(chosen(moved));
  }

  std::vector<double> facts(std::string_view key) {
    if (!inspection_) inspection_ = inspect(backend_, job(), mode_, {}, stop_);
    std::vector<double> found;
    for (const InspectedKernel& kernel : chosen(inspection_->kernels)) {
      if (const Fact* fact = find_fact(kernel.facts, key)) found.push_back(fact->values.front());
      for (const InspectedFunction& function : kernel.functions) {
        if (const Fact* fact = find_fact(function.facts, key)) found.push_back(fact->values.front());
      }
    }
    if (found.empty()) throw Error("this plan's kernels do not tell their " + std::string(key));
    return found;
  }

  // By the host's clock, from asking for a picture to having it, as the window does for each frame.
  double time_of_drawing(bool to_surface) {
    const Job for_screen = screen_job_of(workshop_.candidate(trial_.setup));
    const Size size = for_screen.pipeline->outputs.front().info.size;
    gpu_->plan(for_screen, mode_, stop_);  // Or generic kernels would draw.
    std::vector<uint8_t> pixels(to_surface ? 0 : size.area() * 4);
    const Canvas canvas =
        to_surface ? Canvas{.surface = gpu_->scratch_surface(size)} : Canvas{.pixels = pixels.data()};
    return typical_host_us([&] { backend_.draw(for_screen, mode_, canvas, std::nullopt, stop_); }, stop_);
  }

  SharedImage floats_of(const Setup& setup) {
    const Job floats = job_of(workshop_.candidate(setup), Depth::f32);
    RunResult result = workshop_.backend_for(setup).run(floats, setup.mode, stop_);
    return std::make_shared<const Image>(std::move(result.outputs.front()));
  }

  SharedImage reference() {
    return trial_.against ? floats_of(*trial_.against) : workshop_.input(trial_.setup.size, std::nullopt);
  }

  double peak_signal_to_noise() {
    const Candidate result = candidate_of_image({}, floats_of(trial_.setup));
    const ScoredGraph scored(graph_ending_at(result.graph, result.node), result.inputs, reference(), "psnr",
                             {});
    return scored.run(backend_, stop_).score;
  }

  double largest_difference() {
    const SharedImage a = floats_of(trial_.setup), b = reference();
    if (a->size() != b->size() || a->info().layout != b->info().layout) {
      throw Error("cannot compare " + describe_image(a->info()) + " with " + describe_image(b->info()));
    }
    return 255.0 * fuselab::difference(*a, *b).max_abs;
  }

  std::vector<double> middle_row() {
    const SharedImage image = floats_of(trial_.setup);
    std::vector<double> row(image->size().width);
    for (int x = 0; x < std::ssize(row); ++x) row[x] = image->at(x, image->size().height / 2, 0);
    return row;
  }

  double value_of_node() {
    const size_t dot = trial_.of.rfind('.');
    ValuesByNode values = backend_.run(job(), mode_, stop_).report.values;
    for (const Measured& measured : values[trial_.of.substr(0, dot)]) {
      if (measured.name != trial_.of.substr(dot + 1)) continue;
      if (const auto* number = std::get_if<double>(&measured.value)) return *number;
      if (const auto* list = std::get_if<Measured::List>(&measured.value)) return list->at(0);
    }
    throw Error("no number " + in_quotes(trial_.of) + " was reported");
  }

  const Trial& trial_;
  Mode mode_;
  Workshop& workshop_;
  Backend& backend_;
  Instruments* gpu_;
  std::stop_token stop_;
  std::optional<Job> job_;
  std::optional<RunReport> report_;
  std::optional<Timeline> timeline_;
  std::optional<Inspection> inspection_;
};

Pipeline lowered(const Graph& graph, const ImageInfo& input) {
  const std::vector inputs(graph.ids_of(input_filter).size(), input);
  return lower(graph_ending_at(graph, result_of(graph)), inputs, Depth::u8);
}

Pipeline lowered(const Setup& setup) {
  const ImageInfo test_image{setup.size};
  return lowered(setup.graph,
                 setup.image ? lowered(*setup.image, test_image).outputs.front().info : test_image);
}

void start_compiling(Backend& backend, std::span<const Figure> figures) {
  std::vector<ComingRun> runs;
  for (const Figure& figure : figures) {
    for (const Case& one : figure.cases) {
      for (const Trial& trial : one.trials) {
        if (trial.setup.on != Processor::gpu) continue;
        try {
          runs.push_back({{std::make_shared<const Pipeline>(lowered(trial.setup)), {}}, trial.setup.mode});
        } catch (const Error&) {
          continue;  // The trial itself will report it.
        }
      }
    }
  }
  compile_side_by_side(backend, runs);
}

bool is_live(const CaseResult& result) { return !result.is_recorded && result.error.empty(); }

}  // namespace

Results known_results(std::span<const Figure> figures, const Recording& recording, bool has_gpu) {
  Results results;
  for (const Figure& figure : figures) {
    std::vector<CaseResult>& cases = results.emplace_back();
    for (const Case& one : figure.cases) {
      CaseResult& result = cases.emplace_back();
      if (has_gpu || !needs_gpu(one)) continue;
      if (const Readings* readings = recorded(recording, one)) {
        result = {*readings, readings->device, true, {}};
      } else {
        result.error = "It needs a GPU, and has no recording.";
      }
    }
  }
  return results;
}

Results run_figures(Backend& backend, std::span<const Figure> figures, const Recording& recording,
                    const Results& begun, const std::function<void(const Results&)>& so_far,
                    const std::stop_token& stop) {
  const bool has_gpu = backend.instruments() != nullptr;
  Results results = known_results(figures, recording, has_gpu);
  for (size_t f = 0; f < begun.size(); ++f) {
    for (size_t c = 0; c < begun[f].size(); ++c) {
      if (is_live(results[f][c])) results[f][c] = begun[f][c];
    }
  }
  if (so_far && !begun.empty()) so_far(results);
  if (has_gpu) start_compiling(backend, figures);
  Workshop workshop(backend);
  const auto run_case = [&](const Case& one, CaseResult& result) {
    while (is_live(result) && result.readings.numbers.size() < one.trials.size()) {
      throw_if_cancelled(stop);
      try {
        TrialRun run(one.trials[result.readings.numbers.size()], workshop, stop);
        result.readings.device = run.device();
        result.card = run.card();
        result.readings.numbers.push_back(run.numbers());
      } catch (const Error& error) {
        result.error = error.what();
      }
      if (so_far) so_far(results);
    }
  };
  for (size_t f = 0; f < figures.size(); ++f) {
    for (size_t c = 0; c < figures[f].cases.size(); ++c) run_case(figures[f].cases[c], results[f][c]);
  }
  return results;
}

void check_trial(const Trial& trial) {
  if (trial.against) lowered(*trial.against);
  const std::vector<Refusal> refused = refusals(lowered(trial.setup), trial.setup.mode, h100_profile());
  if (!refused.empty()) throw Error(refused.front().reason);
}

}  // namespace fuselab::lessons
