#include "engine/lessons/library.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "graph/lenient_json.hpp"
#include "graph/spelling.hpp"

namespace fuselab {
std::span<const EmbeddedFile> lesson_files();
}

namespace fuselab::lessons {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view recording_ending = ".recorded.json";

std::vector<EmbeddedFile> course() {
  std::vector<EmbeddedFile> files;
  std::ranges::copy_if(lesson_files(), std::back_inserter(files),
                       [](const EmbeddedFile& file) { return !is_recording_file(file.path); });
  return files;
}

std::vector<Listing> list_course() {
  std::vector<Listing> list;
  for (const EmbeddedFile& file : course()) {
    const Json json = Json::parse(file.text);
    const std::string stem = fs::path(file.path).stem().string();
    list.push_back({stem.substr(stem.find('_') + 1), json.at("title"), json.at("summary")});
  }
  return list;
}

// JSON has no infinity, which is the PSNR of equal images.
double read_number(const Json& json) { return json.is_null() ? INFINITY : json.get<double>(); }

Recording parse_recording(std::string_view text) {
  Recording recording;
  try {
    const Json json = parse_lenient_json(text);
    if (json.at("version") != 1) throw Error("this Fuselab reads recordings of version 1");
    for (const Json& entry : json.at("cases")) {
      Readings& readings = recording[entry.at("definition")] = {entry.at("device"), {}};
      for (const Json& trial : entry.at("numbers")) {
        std::ranges::transform(trial, std::back_inserter(readings.numbers.emplace_back()), read_number);
      }
    }
  } catch (const Json::exception&) {
    throw Error("this is no recording; delete it, or record the lesson again");
  }
  return recording;
}

auto parse_file(const fs::path& path, const auto& parse) {
  const std::string text = read_file(path);
  try {
    return parse(text);
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
  }
}

Lesson load_lesson(const fs::path& path) {
  Lesson lesson = parse_file(path, parse_lesson);
  lesson.name = path.stem().string();
  lesson.file = fs::absolute(path).lexically_normal();
  std::error_code ignored;
  if (fs::exists(recording_path(path), ignored)) {
    lesson.recording = parse_file(recording_path(path), parse_recording);
  }
  return lesson;
}

Lesson built_in_lesson(size_t index) {
  const EmbeddedFile own = course()[index];
  Lesson lesson = parse_lesson(own.text);
  lesson.name = built_in_lessons()[index].name;
  for (const EmbeddedFile& file : lesson_files()) {
    if (file.path == recording_path(own.path)) lesson.recording = parse_recording(file.text);
  }
  return lesson;
}

void add_settings(Hasher& hasher, const PlanChoices& settings) {
  hasher.add(settings.size());
  for (const auto& [name, value] : settings) hasher.add(name).add(format_value(value));
}

void add_graph(Hasher& hasher, const Graph& graph) {
  hasher.add(graph.nodes.size()).add(graph.space);
  add_settings(hasher, graph.plan);
  for (const Node& node : graph.nodes) {
    hasher.add(node.id).add(node.filter).add(node.bypass);
    for (const std::optional<std::string>& input : node.inputs) hasher.add(input.value_or(""));
    add_settings(hasher, node.params);
    add_settings(hasher, node.plan);
  }
}

void add_setup(Hasher& hasher, const Setup& setup) {
  add_graph(hasher, setup.graph);
  add_graph(hasher, setup.image.value_or(Graph{}));
  hasher.add(setup.size.width).add(setup.size.height).add(setup.mode).add(setup.on);
}

// More digits than five would be noise.
std::string format_recorded(double number) {
  if (!std::isfinite(number)) return "null";
  if (number == std::floor(number)) return format_fixed(number, 0);
  const int decimals = std::clamp(4 - static_cast<int>(std::floor(std::log10(std::abs(number)))), 0, 12);
  return format_fixed(number, decimals);
}

std::string format_entry(const std::string& label, const std::string& definition, const Readings& readings) {
  std::vector<std::string> trials;
  for (const std::vector<double>& numbers : readings.numbers) {
    std::vector<std::string> texts;
    std::ranges::transform(numbers, std::back_inserter(texts), format_recorded);
    trials.push_back("[" + joined(texts) + "]");
  }
  return R"(    {"case": )" + Json(label).dump() + R"(, "definition": ")" + definition + R"(", "device": )" +
         Json(readings.device).dump() + R"(, "numbers": [)" + joined(trials) + "]}";
}

}  // namespace

const std::vector<Listing>& built_in_lessons() {
  static const std::vector<Listing> list = list_course();
  return list;
}

Lesson open_lesson(const std::string& name_or_path) {
  std::vector<std::string> names;
  for (const Listing& listing : built_in_lessons()) {
    names.push_back(listing.name);
    if (plain_name(name_or_path) == listing.name || name_or_path == std::to_string(names.size())) {
      return built_in_lesson(names.size() - 1);
    }
  }
  std::error_code ignored;
  if (name_or_path.find_first_of("./") != std::string::npos || fs::exists(name_or_path, ignored)) {
    return load_lesson(name_or_path);
  }
  throw Error("there is no lesson " + in_quotes(name_or_path) + "; did you mean " +
              in_quotes(nearest_name(name_or_path, names)) + "? 'fuselab-cli lessons' lists them all");
}

bool is_lesson_file(const fs::path& path) {
  std::string text;
  try {
    text = read_file(path);
    const Json json = parse_lenient_json(text);
    return json.contains("steps") && !json.contains("nodes");
  } catch (const Error&) {
    return text.find(R"("steps")") != std::string::npos;  // Opening it will say what is wrong.
  }
}

fs::path recording_path(const fs::path& lesson) {
  return fs::path(lesson).replace_extension(recording_ending);
}

bool is_recording_file(std::string_view path) { return path.ends_with(recording_ending); }

std::string format_recording(const Lesson& lesson) {
  std::vector<std::string> entries;
  std::set<std::string> written;
  for (size_t s = 0; s < lesson.steps.size(); ++s) {
    for (const Figure& figure : lesson.steps[s].figures) {
      for (const Case& one : figure.cases) {
        const Readings* readings = recorded(lesson.recording, one);
        if (readings == nullptr || !written.insert(definition_of(one)).second) continue;
        entries.push_back(
            format_entry("step " + std::to_string(s + 1) + ": " + one.label, definition_of(one), *readings));
      }
    }
  }
  return "{\n  \"version\": 1,\n  \"cases\": [\n" + joined(entries, ",\n") + "\n  ]\n}\n";
}

std::string definition_of(const Case& one) {
  Hasher hasher;
  for (const Trial& trial : one.trials) {
    add_setup(hasher, trial.setup);
    if (trial.against) add_setup(hasher, *trial.against);
    for (const Quantity quantity : trial.quantities) hasher.add(std::string_view(info_of(quantity).name));
    hasher.add(trial.of).add(trial.kernel);
  }
  return std::to_string(hasher.value());
}

bool needs_gpu(const Case& one) {
  const Trial& trial = one.trials.front();
  return trial.setup.on == Processor::gpu || (trial.against && trial.against->on == Processor::gpu);
}

const Readings* recorded(const Recording& recording, const Case& one) {
  const auto found = recording.find(definition_of(one));
  if (found == recording.end() || found->second.numbers.size() != one.trials.size()) return nullptr;
  const auto is_short = [&](const std::vector<double>& numbers) {
    return numbers.size() < one.trials.front().quantities.size();
  };
  return std::ranges::any_of(found->second.numbers, is_short) ? nullptr : &found->second;
}

}  // namespace fuselab::lessons
