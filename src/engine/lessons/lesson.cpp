// Reads a lesson's JSON. Each step and each case is resolved here, so that mistakes show when it opens.
#include "engine/lessons/lesson.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "graph/chain.hpp"
#include "graph/graph_json.hpp"
#include "graph/lenient_json.hpp"
#include "graph/sources.hpp"
#include "graph/validate.hpp"

namespace fuselab::lessons {
namespace {

using Names = std::vector<std::string>;

constexpr int file_version = 1;
constexpr Size default_size{960, 540};
constexpr Size largest_size{7680, 4320};
constexpr size_t most_steps = 30, most_figures = 4, most_cases = 12, most_stops = 40;
constexpr int largest_box = 255;

// Runs `read`, and says where any error lies.
auto within(const std::string& place, const auto& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(place + ": " + error.what());
  }
}

size_t index_among(const std::string& name, const Names& known, std::string_view what) {
  const auto found = std::ranges::find(known, name);
  if (found != known.end()) return found - known.begin();
  throw Error("there is no " + std::string(what) + " " + in_quotes(name) + "; did you mean " +
              in_quotes(nearest_name(name, known)) + "?");
}

Names operator+(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Names graph_keys() { return {"chain", "graph", "set", "bypass", "size"}; }
Names scene_keys() { return graph_keys() + Names{"view", "show", "select"}; }
Names setup_keys() { return graph_keys() + Names{"image", "mode", "on"}; }
Names trial_keys() { return setup_keys() + Names{"measure", "of", "against", "kernel"}; }

// A key that is misspelt would otherwise change nothing, and the lesson would teach something else.
void check_keys(const Json& json, const Names& known) {
  if (!json.is_object()) throw Error("it must be an object, in braces");
  for (const auto& member : json.items()) index_among(member.key(), known, "key");
}

// A string, or a list of them.
Names texts_at(const Json& json, const char* key) {
  if (!json.contains(key)) return {};
  Names texts;
  for (const Json& part : json[key].is_array() ? json[key] : Json::array({json[key]})) {
    if (!part.is_string()) throw Error(in_quotes(key) + " must be text, or a list of texts");
    texts.push_back(part.get<std::string>());
  }
  return texts;
}

// A list stands for paragraphs.
std::string text_at(const Json& json, const char* key) { return joined(texts_at(json, key), "\n"); }

std::string needed_text_at(const Json& json, const char* key) {
  std::string text = text_at(json, key);
  if (trimmed(text).empty()) throw Error("it has no " + in_quotes(key));
  return text;
}

const Json& list_at(const Json& json, const char* key, size_t most) {
  if (!json.contains(key) || !json[key].is_array() || json[key].empty() || json[key].size() > most) {
    throw Error(in_quotes(key) + " must be a list of 1 to " + std::to_string(most) + " entries");
  }
  return json[key];
}

std::string node_in(const Graph& graph, const std::string& id) {
  Names ids;
  ids.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) ids.push_back(node.id);
  return ids[index_among(id, ids, "node")];
}

bool has_graph(const Json& json) { return json.contains("chain") || json.contains("graph"); }

void change_graph(const Json& json, Graph& graph, Size& size) {
  if (json.contains("chain") && json.contains("graph")) throw Error("give a 'chain' or a 'graph', not both");
  if (json.contains("chain")) graph = within("'chain'", [&] { return parse_chain(text_at(json, "chain")); });
  if (json.contains("graph")) graph = within("'graph'", [&] { return parse_graph(json["graph"].dump()); });
  for (const std::string& setting : texts_at(json, "set")) apply_setting(graph, setting);
  if (json.contains("bypass")) {
    const Json& flags = json["bypass"];
    if (!flags.is_object() || !std::all_of(flags.begin(), flags.end(), std::mem_fn(&Json::is_boolean))) {
      throw Error(R"('bypass' must say true or false of each node, such as {"gamma": true})");
    }
    for (const auto& flag : flags.items()) graph.find(node_in(graph, flag.key()))->bypass = flag.value();
  }
  if (json.contains("size")) size = within("'size'", [&] { return parse_size(text_at(json, "size")); });
  if (size.area() > largest_size.area()) {
    throw Error("a lesson's image may have as many pixels as " + format_size(largest_size));
  }
}

Graph finished(Graph graph, Size size) {
  if (const std::vector<Problem> problems = find_problems(graph); !problems.empty()) {
    throw Error(problems.front().message);
  }
  for (const Node& node : graph.nodes) {
    if (node.path.empty()) continue;
    throw Error("node " + in_quotes(node.id) + " names a file, but a lesson uses the test image or a source");
  }
  apply_setting(graph, "plan.tuning=off");
  return with_source_size(std::move(graph), size);
}

void change_scene(const Json& json, Scene& scene) {
  change_graph(json, scene.graph, scene.size);
  if (has_graph(json)) scene.shown = scene.selected = "";
  if (json.contains("show")) scene.shown = node_in(scene.graph, text_at(json, "show"));
  if (json.contains("select")) scene.selected = node_in(scene.graph, text_at(json, "select"));
  if (!json.contains("view")) return;
  if (!json["view"].is_object()) throw Error(R"('view' must be an object, such as {"mode": "wipe"})");
  Json view = Json::parse(scene.view);
  view.merge_patch(json["view"]);
  scene.view = view.dump();
}

void change_setup(const Json& json, Setup& setup) {
  change_graph(json, setup.graph, setup.size);
  if (json.contains("image")) {
    setup.image = within("'image'", [&] { return parse_chain(text_at(json, "image")); });
  }
  if (json.contains("mode")) {
    setup.mode =
        index_among(text_at(json, "mode"), {"fused", "staged"}, "mode") == 0 ? Mode::fused : Mode::staged;
  }
  if (json.contains("on")) {
    setup.on = static_cast<Processor>(index_among(text_at(json, "on"), {"any", "gpu", "cpu"}, "processor"));
  }
}

void finish(Setup& setup) {
  setup.graph = finished(std::move(setup.graph), setup.size);
  if (setup.image) setup.image = finished(std::move(*setup.image), setup.size);
}

std::vector<Quantity> read_quantities(const Json& json) {
  Names known;
  for (const QuantityInfo& info : quantities()) known.emplace_back(info.name);
  std::vector<Quantity> list;
  for (const std::string& name : texts_at(json, "measure")) {
    list.push_back(static_cast<Quantity>(index_among(name, known, "quantity")));
  }
  return list;
}

void check_quantities(Trial& trial, bool is_swept) {
  const auto has = [&](Quantity quantity) { return std::ranges::count(trial.quantities, quantity) > 0; };
  if (trial.quantities.empty()) throw Error("it has no 'measure'");
  if (has(Quantity::row) && (is_swept || trial.quantities.size() > 1)) {
    throw Error("a 'row' is a line of its own, with no sweep and no other quantity");
  }
  if (has(Quantity::latency)) index_among(trial.of, {"global", "texture"}, "memory");
  if (has(Quantity::value)) {
    const size_t dot = trial.of.rfind('.');
    if (dot == std::string::npos) throw Error(R"(a 'value' needs an 'of', such as "ransac.inliers")");
    node_in(trial.setup.graph, trial.of.substr(0, dot));
  }
  for (const Quantity quantity : trial.quantities) {
    if (info_of(quantity).needs != Needs::any_backend && trial.setup.on == Processor::cpu) {
      throw Error(in_quotes(info_of(quantity).name) + " is a quantity of the GPU's alone");
    }
    if (info_of(quantity).needs == Needs::gpu) trial.setup.on = Processor::gpu;
  }
  // What the text says of a time holds for one kind of processor.
  if (has(Quantity::time) && trial.setup.on == Processor::any) trial.setup.on = Processor::gpu;
}

// The case changes what the figure sets up, and that changes the scene.
Trial read_trial(const Json& figure, const Json& own, const Scene& scene, bool is_swept) {
  Trial trial;
  trial.setup = {scene.graph, scene.size, std::nullopt};
  const Json* against = nullptr;
  for (const Json* json : {&figure, &own}) {
    change_setup(*json, trial.setup);
    if (json->contains("measure")) trial.quantities = read_quantities(*json);
    if (json->contains("of")) trial.of = text_at(*json, "of");
    if (json->contains("kernel")) {
      if (!(*json)["kernel"].is_number_unsigned()) throw Error("'kernel' must be its number, from 1");
      trial.kernel = (*json)["kernel"];
    }
    if (json->contains("against")) against = &(*json)["against"];
  }
  if (against != nullptr) {
    trial.against = within("'against'", [&] {
      check_keys(*against, setup_keys());
      Setup setup{trial.setup.graph, trial.setup.size, std::nullopt};
      change_setup(*against, setup);
      finish(setup);
      return setup;
    });
  }
  finish(trial.setup);
  check_quantities(trial, is_swept);
  return trial;
}

std::string box_kernel(const Stop& stop) {
  if (stop.x < 1 || stop.x > largest_box) {
    throw Error("$box needs a side from 1 to " + std::to_string(largest_box));
  }
  const auto side = static_cast<size_t>(stop.x);
  return joined(Names(side, joined(Names(side, "1/" + std::to_string(side * side)), ",")), ";");
}

// Puts the stop's value in place of $x, in every text however deep.
Json at_stop(Json json, const Stop& stop) {
  if (json.is_structured()) {
    for (Json& part : json) part = at_stop(std::move(part), stop);
  } else if (json.is_string()) {
    auto& text = json.get_ref<std::string&>();
    for (const std::string_view mark : {"$x", "$box"}) {
      for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
        text.replace(at, mark.size(), mark == "$x" ? stop.text : box_kernel(stop));
      }
    }
  }
  return json;
}

void read_sweep(const Json& json, Figure& figure) {
  check_keys(json, {"label", "values"});
  figure.x_label = needed_text_at(json, "label");
  for (const Json& value : list_at(json, "values", most_stops)) {
    if (value.is_number()) {
      figure.sweep.push_back({value.get<double>(), format_number(value.get<double>())});
    } else {
      const Size size = parse_size(value.is_string() ? value.get<std::string>() : value.dump());
      figure.sweep.push_back({static_cast<double>(size.area()), format_size(size)});
    }
  }
  if (std::ranges::adjacent_find(figure.sweep, std::greater_equal(), &Stop::x) != figure.sweep.end()) {
    throw Error("the values must rise");
  }
}

Case read_case(const Json& json, const Json& own, const Figure& figure, const Scene& scene) {
  check_keys(own, trial_keys() + Names{"label"});
  Case one{needed_text_at(own, "label"), {}};
  for (const Stop& stop : figure.sweep) {
    one.trials.push_back(read_trial(at_stop(json, stop), at_stop(own, stop), scene, true));
  }
  if (figure.sweep.empty()) one.trials.push_back(read_trial(json, own, scene, false));
  return one;
}

Figure read_figure(const Json& json, const Scene& scene) {
  check_keys(json, trial_keys() + Names{"title", "cases", "sweep", "log"});
  Figure figure;
  figure.title = needed_text_at(json, "title");
  if (json.contains("sweep")) within("'sweep'", [&] { read_sweep(json["sweep"], figure); });
  for (const std::string& axis : texts_at(json, "log")) {
    (index_among(axis, {"x", "y"}, "axis") == 0 ? figure.log_x : figure.log_y) = true;
  }
  if (figure.log_x && (figure.sweep.empty() || figure.sweep.front().x <= 0)) {
    throw Error("a logarithmic x needs a sweep of values above 0");
  }
  for (const Json& own : list_at(json, "cases", most_cases)) {
    within("case " + std::to_string(figure.cases.size() + 1), [&] {
      const Case& added = figure.cases.emplace_back(read_case(json, own, figure, scene));
      const Quantity first = figure.quantity(), drawn = added.trials.front().quantities.front();
      if (info_of(drawn).unit != info_of(first).unit ||
          (drawn == Quantity::row) != (first == Quantity::row)) {
        throw Error(in_quotes(info_of(drawn).name) + " cannot share a figure with " +
                    in_quotes(info_of(first).name));
      }
    });
  }
  return figure;
}

Step read_step(const Json& json, Scene& scene) {
  check_keys(json, scene_keys() + Names{"title", "text", "button", "figures"});
  Step step{needed_text_at(json, "title"), needed_text_at(json, "text"), text_at(json, "button"), {}, {}};
  if (step.button.empty()) step.button = step.title;
  change_scene(json, scene);
  step.scene = scene;
  step.scene.graph = finished(scene.graph, scene.size);
  if (!json.contains("figures")) return step;
  for (const Json& figure : list_at(json, "figures", most_figures)) {
    const std::string place = "figure " + std::to_string(step.figures.size() + 1);
    step.figures.push_back(within(place, [&] { return read_figure(figure, scene); }));
  }
  return step;
}

void check_version(const Json& json) {
  if (!json.is_object() || !json.contains("version") || !json["version"].is_number() || json["version"] < 1) {
    throw Error(R"(a lesson is an object that begins with "version": )" + std::to_string(file_version));
  }
  if (json["version"] > file_version) {
    throw Error("this lesson has version " + json["version"].dump() + ", and this Fuselab reads version " +
                std::to_string(file_version) + "; open it with a newer Fuselab");
  }
}

}  // namespace

std::span<const QuantityInfo> quantities() {
  static constexpr std::array<QuantityInfo, 20> all{{
      {"time", "Time", Unit::microseconds, Needs::any_backend, true},
      {"one_by_one", "One by one", Unit::microseconds, Needs::gpu, true},
      {"upload", "Upload", Unit::microseconds, Needs::gpu, true},
      {"download", "Download", Unit::microseconds, Needs::gpu, true},
      {"with_transfers", "With transfers", Unit::microseconds, Needs::gpu, true},
      {"to_surface", "To a surface", Unit::microseconds, Needs::gpu, true},
      {"to_host", "To the host", Unit::microseconds, Needs::gpu, true},
      {"latency", "Latency", Unit::cycles, Needs::gpu, true},
      {"kernels", "Kernels", Unit::count, Needs::planner, false},
      {"bytes", "Traffic", Unit::bytes, Needs::planner, false},
      {"registers", "Registers", Unit::count, Needs::gpu, true},
      {"spills", "Spills", Unit::bytes, Needs::gpu, true},
      {"shared", "Shared", Unit::bytes, Needs::gpu, false},
      {"occupancy", "Occupancy", Unit::percent, Needs::gpu, true},
      {"operations", "Operations", Unit::count, Needs::gpu, false},
      {"barriers", "Barriers", Unit::count, Needs::gpu, false},
      {"psnr", "PSNR", Unit::decibels, Needs::any_backend, true},
      {"difference", "Difference", Unit::levels, Needs::any_backend, true},
      {"row", "Value", Unit::plain, Needs::any_backend, true},
      {"value", "Value", Unit::plain, Needs::any_backend, true},
  }};
  return all;
}

std::string result_of(const Graph& graph) { return graph.ids_of(output_filter).at(0); }

Lesson parse_lesson(std::string_view text) {
  const Json json = parse_lenient_json(text);
  check_version(json);
  check_keys(json, scene_keys() + Names{"version", "title", "summary", "steps"});
  Lesson lesson;
  lesson.title = needed_text_at(json, "title");
  lesson.summary = text_at(json, "summary");
  if (!has_graph(json)) throw Error("it has no 'chain' or 'graph' to start from");
  Scene scene;
  scene.size = default_size;
  change_scene(json, scene);
  for (const Json& step : list_at(json, "steps", most_steps)) {
    const std::string place = "step " + std::to_string(lesson.steps.size() + 1);
    lesson.steps.push_back(within(place, [&] { return read_step(step, scene); }));
  }
  return lesson;
}

}  // namespace fuselab::lessons
