// fuselab-cli apply: runs a graph on image files.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/file_jobs.hpp"
#include "cli/refusal_report.hpp"
#include "compiler/lower.hpp"
#include "graph/input_settings.hpp"
#include "io/image_file.hpp"

namespace fuselab::cli {
namespace {

struct LoadedJob {
  Job job;
  ImageFacts facts;  // Of the first input, whose depth and EXIF the outputs take.
};

LoadedJob load_job(const FileJob& files, const Graph& graph, const ApplyOptions& options,
                   const Console& console) {
  Job job;
  ImageFacts first;
  const std::vector<std::string> ids = graph.ids_of(input_filter);
  for (size_t i = 0; i < ids.size(); ++i) {
    auto [image, facts] =
        load_with_facts(files.inputs[i], {options.ignore_profile || ignores_profile(*graph.find(ids[i]))});
    for (const std::string& note : facts.notes) console.note(note);
    job.inputs.push_back(std::make_shared<const Image>(std::move(image)));
    if (i == 0) first = std::move(facts);
  }
  std::vector<Depth> depths;
  depths.reserve(files.outputs.size());
  for (const auto& path : files.outputs)
    depths.push_back(output_depth(path, first.file_depth, options.depth));
  try {
    job.pipeline = std::make_shared<const Pipeline>(lower(graph, infos_of(job.inputs), depths));
  } catch (const Error& error) {
    if (files.inputs.empty()) throw;
    throw Error("cannot run the graph on " + files.inputs[0].string() + ": " + error.what());
  }
  return {std::move(job), std::move(first)};
}

// Under `auto`, the CPU takes over from a GPU that fails or lacks the memory.
class Runner {
 public:
  Runner(BackendChoice choice, const Console& console)
      : may_fall_back_(choice == BackendChoice::automatic),
        console_(console),
        backend_(open_backend(choice, console)) {}

  RunResult run(const Job& job, Mode mode) {
    try {
      return backend_->run(job, mode, {});
    } catch (const Error& error) {
      if (!may_fall_back_ || backend_->name() == "cpu") throw;
      console_.note(std::string("going on with the CPU, as the GPU failed: ") + error.what());
      backend_ = choose_backend(BackendChoice::cpu).backend;
      return backend_->run(job, mode, {});
    }
  }

  // Once each, however many files a batch has.
  void note_refusals(const Pipeline& pipeline, Mode mode) {
    std::vector<Refusal> found = refusals_on(*backend_, pipeline, mode);
    add_choices_of_other_mode(pipeline, mode, found);
    for (Refusal& refusal : found) {
      if (std::ranges::count(refused_, refusal) > 0) continue;
      console_.note(setting_of(refusal) + " is not honoured. " + refusal.reason);
      refused_.push_back(std::move(refusal));
    }
  }

  [[nodiscard]] const Backend& backend() const { return *backend_; }
  [[nodiscard]] const std::vector<Refusal>& refused() const { return refused_; }

 private:
  bool may_fall_back_;
  const Console& console_;
  std::unique_ptr<Backend> backend_;
  std::vector<Refusal> refused_;
};

// Counts print as whole numbers.
Json as_json(double number) {
  return std::abs(number) < 1e15 && number == std::floor(number) ? Json(std::llround(number)) : Json(number);
}
Json as_json(const std::string& text) { return text; }
template <class Item>
Json as_json(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(as_json(item));
  return list;
}

Json values_as_json(const ValuesByNode& values) {
  Json by_node = Json::object();
  for (const auto& [node, measured] : values) {
    for (const auto& [name, value] : measured) {
      std::visit([&, &id = node, &key = name](const auto& held) { by_node[id][key] = as_json(held); }, value);
    }
  }
  return by_node;
}

// Returns what the nodes measured.
Json run_job(const FileJob& files, const Graph& graph, const ApplyOptions& options, Runner& runner,
             const Console& console) {
  const auto [job, facts] = load_job(files, graph, options, console);
  for (size_t i = 0; i < files.outputs.size(); ++i) {
    const ImageInfo& info = job.pipeline->outputs[i].info;
    check_output_size(files.outputs[i], info.size);
    if (const std::string warning = output_warning(files.outputs[i], info); !warning.empty())
      console.note(warning);
  }
  const RunResult result = runner.run(job, options.mode);
  runner.note_refusals(*job.pipeline, options.mode);
  const WriteOptions writing{options.quality.value_or(default_quality), facts.exif};
  for (size_t i = 0; i < files.outputs.size(); ++i) save_image(result.outputs[i], files.outputs[i], writing);

  Json values = values_as_json(result.report.values);
  for (const auto& [node, measured] : values.items()) {
    if (!console.json) console.out << node << ": " << measured.dump() << '\n';
  }
  return values;
}

}  // namespace

bool apply_command(const ApplyOptions& options, BackendChoice backend_choice, const Console& console) {
  const Graph graph = options.graph.load(console);
  const std::vector<FileJob> jobs = plan_file_jobs(options, graph);
  const auto takes_quality = [](const FileJob& job) {
    return std::ranges::any_of(job.outputs, has_quality_setting);
  };
  if (options.quality && std::ranges::none_of(jobs, takes_quality)) {
    console.note("--quality is for JPEG and WebP; these outputs are lossless");
  }
  Runner runner(backend_choice, console);

  Json written = Json::array();
  Json failures = Json::array();
  Json values = Json::object();
  Json values_by_output = Json::object();
  for (size_t i = 0; i < jobs.size(); ++i) {
    const std::string input = jobs[i].inputs.empty() ? "" : jobs[i].inputs[0].string();
    if (jobs.size() > 1) console.err << '[' << i + 1 << '/' << jobs.size() << "] " << input << '\n';
    try {
      values = run_job(jobs[i], graph, options, runner, console);
      if (!values.empty()) values_by_output[jobs[i].outputs[0].string()] = values;
      for (const auto& path : jobs[i].outputs) written.push_back(path.string());
    } catch (const Error& error) {
      if (jobs.size() == 1) throw;
      console.note(error.what());  // One bad file does not stop a batch.
      failures.push_back({{"input", input}, {"error", error.what()}});
    }
  }

  if (!failures.empty())
    console.note(std::to_string(failures.size()) + " of " + std::to_string(jobs.size()) + " failed");
  if (console.json) {
    console.print_json({{"backend", runner.backend().name()},
                        {"device", runner.backend().device()},
                        {"mode", name_of(options.mode)},
                        {"outputs", written},
                        {"failures", failures},
                        {"not_honoured", refusals_as_json(runner.refused())},
                        {"values", values},
                        {"values_by_output", values_by_output}});
  }
  return failures.empty();
}

}  // namespace fuselab::cli
