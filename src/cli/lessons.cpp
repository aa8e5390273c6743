// fuselab-cli lessons: lists the course, or runs a lesson's figures and perhaps records them.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "engine/lessons/captions.hpp"
#include "engine/lessons/library.hpp"

namespace fuselab::cli {
namespace {

using namespace lessons;
using Row = std::vector<std::string>;

void list_lessons(const Console& console) {
  Json list = Json::array();
  std::vector<Row> rows;
  for (const auto& [name, title, summary] : built_in_lessons()) {
    list.push_back({{"name", name}, {"title", title}, {"summary", summary}});
    rows.push_back({std::to_string(rows.size() + 1), name, title});
  }
  console.json ? console.print_json({{"lessons", list}}) : console.print_table(rows, "rll");
}

Row texts_of(const Trial& trial, const std::vector<double>& numbers) {
  if (trial.quantities.front() == Quantity::row) {
    const auto [low, high] = std::ranges::minmax(numbers);
    return {counted(numbers.size(), "value") + " from " + format_fixed(low, 4) + " to " +
            format_fixed(high, 4)};
  }
  Row texts;
  for (size_t q = 0; q < trial.quantities.size(); ++q) {
    const QuantityInfo& info = info_of(trial.quantities[q]);
    texts.push_back((q > 0 ? info.name + std::string(" ") : "") + format_reading(numbers[q], info.unit));
  }
  return texts;
}

void print_figure(const Figure& figure, std::span<const CaseResult> results, const Console& console) {
  std::vector<Row> rows;
  if (!figure.sweep.empty()) rows.push_back({"   " + figure.x_label});
  for (const Stop& stop : figure.sweep) rows.front().push_back(stop.text);
  for (size_t c = 0; c < results.size(); ++c) {
    const Case& one = figure.cases[c];
    rows.push_back({"   " + one.label});
    for (size_t t = 0; t < results[c].readings.numbers.size(); ++t) {
      rows.back().push_back(joined(texts_of(one.trials[t], results[c].readings.numbers[t])));
    }
  }
  const size_t columns = 1 + std::max<size_t>(figure.sweep.size(), 1);
  for (Row& row : rows) row.resize(columns, "-");
  console.out << "   " << figure.title << '\n';
  console.print_table(rows, "l" + std::string(columns - 1, figure.sweep.empty() ? 'l' : 'r'));
  for (const std::string& line : sources_of(figure, results)) console.out << "   (" << line << ")\n";
  console.out << '\n';
}

Json describe_figure(const Figure& figure, std::span<const CaseResult> results) {
  Json cases = Json::array(), xs = Json::array();
  for (const Stop& stop : figure.sweep) xs.push_back(stop.x);
  for (size_t c = 0; c < results.size(); ++c) {
    Json names = Json::array(), bases = Json::array();
    for (const Quantity quantity : figure.cases[c].trials.front().quantities) {
      names.push_back(info_of(quantity).name);
      bases.push_back(basis_of(quantity));
    }
    cases.push_back({{"label", figure.cases[c].label},
                     {"quantities", names},
                     {"bases", bases},
                     {"device", results[c].readings.device},
                     {"recorded", results[c].is_recorded},
                     {"numbers", results[c].readings.numbers},
                     {"error", results[c].error}});
  }
  return {{"title", figure.title}, {"x", xs}, {"cases", cases}};
}

// Adds what a GPU measured to the lesson's recording, and says whether every case ran.
bool run_lesson(Lesson& lesson, Backend& backend, const Console& console, Json& steps) {
  bool all_ran = true;
  for (const Step& step : lesson.steps) {
    const std::string number = std::to_string(steps.size() + 1);
    if (!console.json) console.out << number << ". " << step.title << '\n';
    const Results results = run_figures(backend, step.figures, lesson.recording);
    Json figures = Json::array();
    for (size_t f = 0; f < results.size(); ++f) {
      const Figure& figure = step.figures[f];
      figures.push_back(describe_figure(figure, results[f]));
      if (!console.json) print_figure(figure, results[f], console);
      for (size_t c = 0; c < results[f].size(); ++c) {
        const Case& one = figure.cases[c];
        if (const std::string& error = results[f][c].error; !error.empty()) {
          console.note(lesson.name + ", step " + number + ", " + in_quotes(one.label) + ": " + error);
          all_ran = false;
        } else if (needs_gpu(one)) {
          lesson.recording[definition_of(one)] = results[f][c].readings;
        }
      }
    }
    steps.push_back({{"title", step.title}, {"text", step.text}, {"figures", figures}});
  }
  return all_ran;
}

}  // namespace

bool lessons_command(const LessonsOptions& options, BackendChoice choice, const Console& console) {
  if (options.names.empty()) {
    list_lessons(console);
    return true;
  }
  std::vector<Lesson> chosen;
  for (const std::string& name : options.names) {
    if (is_recording_file(name) && options.names.size() > 1) continue;  // As *.json would name them.
    if (chosen.emplace_back(open_lesson(name)).file.empty() && options.record) {
      throw UsageError("a recording is written beside its lesson, so name a file in place of " +
                       in_quotes(name));
    }
  }
  const bool needs_cuda = options.record && choice == BackendChoice::automatic;
  const std::unique_ptr<Backend> backend = open_backend(needs_cuda ? BackendChoice::cuda : choice, console);
  if (options.record && backend->instruments() == nullptr) throw UsageError("recording needs a GPU");

  bool all_ran = true;
  Json list = Json::array();
  for (Lesson& lesson : chosen) {
    if (!console.json) console.out << lesson.title << "\n\n";
    Json steps = Json::array();
    all_ran &= run_lesson(lesson, *backend, console, steps);
    list.push_back({{"name", lesson.name}, {"title", lesson.title}, {"steps", steps}});
    if (!options.record) continue;
    write_file(recording_path(lesson.file), format_recording(lesson));
    console.note("wrote " + recording_path(lesson.file).string());
  }
  if (console.json) console.print_json({{"lessons", list}});
  return all_ran;
}

}  // namespace fuselab::cli
