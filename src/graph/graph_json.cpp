// Turns JSON into a Graph and back.
#include "graph/graph_json.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/file_streams.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "graph/lenient_json.hpp"
#include "graph/limits.hpp"
#include "graph/node_params.hpp"
#include "graph/plan_choices.hpp"
#include "graph/spelling.hpp"

namespace fuselab {
namespace {

namespace fs = std::filesystem;

constexpr int file_version = 1;

// A string's own text, or any other value as it is written.
std::string text_of(const Json& json) { return json.is_string() ? json.get<std::string>() : dump(json); }

[[noreturn]] void fail_for(std::string_view key, std::string_view wanted, const Json& found) {
  const std::string shown = found.is_structured() ? std::string("this ") + found.type_name() : dump(found);
  throw Error(in_quotes(key).append(" must be ").append(wanted).append(", not ").append(shown));
}

// Hands out the members of an object, whatever their case, and keeps those that nobody asked for.
class Members {
 public:
  explicit Members(const Json& object) : object_(object) {}

  // A member that is null counts as absent.
  const Json* take(std::string_view name) {
    const Json* found = nullptr;
    for (const auto& [key, value] : object_.get_ref<const Json::object_t&>()) {
      if (plain_name(key) != name) continue;
      if (found != nullptr) throw Error(in_quotes(name) + " is given twice");
      found = &value;
      taken_.insert(key);
    }
    return found != nullptr && !found->is_null() ? found : nullptr;
  }

  [[nodiscard]] ExtraKeys rest() const {
    ExtraKeys extra;
    for (const auto& [key, value] : object_.get_ref<const Json::object_t&>()) {
      if (!taken_.contains(key)) extra[key] = dump(value);
    }
    return extra;
  }

 private:
  const Json& object_;
  std::set<std::string> taken_;
};

// Ids may be written as numbers.
std::string read_name(const Json* json, std::string_view key) {
  if (json == nullptr) throw Error("it has no " + in_quotes(key));
  if (!json->is_string() && !json->is_number()) fail_for(key, "text", *json);
  return text_of(*json);
}

std::vector<std::optional<std::string>> read_inputs(const Json& json) {
  if (!json.is_array()) return {read_name(&json, "inputs")};
  std::vector<std::optional<std::string>> inputs;
  for (const Json& id : json) {
    inputs.push_back(id.is_null() ? std::nullopt : std::optional(read_name(&id, "inputs")));
  }
  return inputs;
}

// Text may come as a list: of lines of code, of numbers, or of rows of numbers.
std::string text_of_list(const Json& list, kernels::TextForm form) {
  std::vector<std::string> parts;
  bool has_rows = false;
  for (const Json& part : list) {
    has_rows = has_rows || part.is_array();
    parts.push_back(part.is_array() ? text_of_list(part, form) : text_of(part));
  }
  if (form == kernels::TextForm::code) return joined(parts, "\n");
  return joined(parts, has_rows ? ";" : ",");
}

// What the filter does not know is kept as it was typed, for find_problems() to report.
void read_params_of(const FilterSpec* filter, const Json& json, Node& node) {
  node.params.clear();
  for (const auto& [key, typed] : json.get_ref<const Json::object_t&>()) {
    const ParamSpec* param = filter != nullptr ? filter->find_param(plain_name(key)) : nullptr;
    ParamValue value = typed.is_number() ? ParamValue(typed.get<double>()) : ParamValue(text_of(typed));
    if (param != nullptr && param->kind == ParamKind::text && typed.is_array()) {
      value = text_of_list(typed, param->text.form);
    }
    if (param == nullptr) {
      node.params.emplace(key, value);
    } else if (!node.params.emplace(param->name, plain_value(*param, value)).second) {
      throw Error(in_quotes(param->name) + " is given twice");
    }
  }
}

void read_params(const Json& json, Node& node) {
  if (json.empty()) return;
  if (!json.is_object()) fail_for("params", R"(an object, such as {"sigma": 2})", json);
  const FilterSpec* filter = find_filter(node.filter);
  read_params_of(filter, json, node);
  if (filter == nullptr) return;
  // Sliders are known only once their code is.
  const FilterSpec spec = spec_of(node, *filter);
  if (spec.params.size() > filter->params.size()) read_params_of(&spec, json, node);
}

PlanChoices read_plan(const Json& json, std::string_view example) {
  if (!json.is_object()) fail_for("plan", std::string("an object, such as ").append(example), json);
  PlanChoices plan;
  std::set<std::string> names;
  for (const auto& [key, typed] : json.get_ref<const Json::object_t&>()) {
    if (!names.insert(plain_name(key)).second) throw Error(in_quotes(key) + " is given twice");
    if (typed.is_null()) continue;
    const std::string word = typed.is_boolean() ? (typed.get<bool>() ? "on" : "off") : text_of(typed);
    set_plan_choice(plan, key, typed.is_number() ? ParamValue(typed.get<double>()) : ParamValue(word));
  }
  return plan;
}

bool read_bypass(const Json& json) {
  const std::string word = plain_name(text_of(json));
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  fail_for("bypass", "true or false", json);
}

Position read_position(const Json& json) {
  if (json.is_array() && json.size() == 2) {
    const auto x = parse_number(text_of(json[0]));
    const auto y = parse_number(text_of(json[1]));
    constexpr double farthest = 1e9;
    if (x && y && std::hypot(*x, *y) < farthest) return {static_cast<float>(*x), static_cast<float>(*y)};
  }
  fail_for("position", "two numbers, such as [40, 80]", json);
}

Node read_node(const Json& json, size_t number) {
  std::string label = "node number " + std::to_string(number);
  try {
    if (!json.is_object()) throw Error("it must be an object with an 'id' and a 'filter'");
    Members members(json);
    Node node;
    node.id = read_name(members.take("id"), "id");
    label = "node " + in_quotes(node.id);
    node.filter = read_name(members.take("filter"), "filter");
    if (const FilterSpec* filter = find_filter(plain_name(node.filter))) node.filter = filter->name;
    if (const Json* inputs = members.take("inputs")) node.inputs = read_inputs(*inputs);
    if (const Json* params = members.take("params")) read_params(*params, node);
    if (const Json* bypass = members.take("bypass")) node.bypass = read_bypass(*bypass);
    if (const Json* position = members.take("position")) node.position = read_position(*position);
    if (const Json* path = members.take("path")) node.path = read_name(path, "path");
    if (const Json* note = members.take("note")) node.note = text_of(*note);
    if (const Json* plan = members.take("plan")) node.plan = read_plan(*plan, R"({"cut": "force"})");
    node.extra = members.rest();
    return node;
  } catch (const Error& error) {
    throw Error(label + ": " + error.what());
  }
}

void check_version(const Json& json) {
  const auto version = parse_number(text_of(json));
  if (!version || *version < 1) fail_for("version", std::to_string(file_version), json);
  if (*version > file_version) {
    throw Error("this graph has version " + text_of(json) + ", and this Fuselab reads version " +
                std::to_string(file_version) + "; open it with a newer Fuselab");
  }
}

Space read_space(const Json& json) {
  const std::string name = plain_name(text_of(json));
  if (name != "stored" && name != "linear") fail_for("space", R"("stored" or "linear")", json);
  return name == "linear" ? Space::linear : Space::stored;
}

// Files are laid out by hand, one node a line, so that an edit of one node is a difference of one line.
std::string member(const std::string& key, const std::string& json) { return dump(key) + ": " + json; }

std::string format_params(const Node& node) {
  std::vector<std::string> members;
  const auto add = [&](const std::string& name, const ParamValue& value) {
    const auto* number = std::get_if<double>(&value);
    const bool is_number = number != nullptr && std::isfinite(*number);
    members.push_back(member(name, is_number ? format_number(*number) : dump(format_value(value))));
  };
  const std::vector<ParamSpec> params = params_of(node);
  for (const ParamSpec& param : params) {
    if (node.filter != input_filter || node.params.contains(param.name))
      add(param.name, param_value(node, param));
  }
  for (const auto& [name, value] : node.params) {
    if (std::ranges::count(params, name, &ParamSpec::name) == 0) add(name, value);
  }
  return joined(members);
}

std::string format_plan(const PlanChoices& plan) {
  std::vector<std::string> members;
  for (const auto& [name, value] : plan) members.push_back(member(name, dump(format_value(value))));
  return member("plan", "{" + joined(members) + "}");
}

std::string format_node(const Node& node) {
  std::vector<std::string> members{member("id", dump(node.id)), member("filter", dump(node.filter))};
  if (!node.inputs.empty()) {
    std::vector<std::string> ids;
    ids.reserve(node.inputs.size());
    for (const auto& wire : node.inputs) ids.push_back(wire ? dump(*wire) : "null");
    members.push_back(member("inputs", "[" + joined(ids) + "]"));
  }
  if (const std::string params = format_params(node); !params.empty()) {
    members.push_back(member("params", "{" + params + "}"));
  }
  if (!node.plan.empty()) members.push_back(format_plan(node.plan));
  if (node.bypass) members.push_back(member("bypass", "true"));
  if (!node.path.empty()) members.push_back(member("path", dump(node.path)));
  if (!node.note.empty()) members.push_back(member("note", dump(node.note)));
  if (node.position) {
    const auto rounded = [](double coordinate) { return format_number(std::round(coordinate * 100) / 100); };
    members.push_back(
        member("position", "[" + rounded(node.position->x) + ", " + rounded(node.position->y) + "]"));
  }
  for (const auto& [key, json] : node.extra) members.push_back(member(key, json));
  return "{" + joined(members) + "}";
}

fs::path folder_of(const fs::path& file) { return fs::absolute(file).lexically_normal().parent_path(); }

// A view names files under "reference" and "file", and its snapshots hold whole graphs.
void change_view_paths(Json& json, const std::function<fs::path(const fs::path&)>& change) {
  if (!json.is_structured()) return;
  for (const auto& member : json.items()) {
    const std::string key = plain_name(member.key());
    Json& value = member.value();
    if ((key == "reference" || key == "file") && value.is_string()) {
      if (const std::string path = text_of(value); !path.empty()) value = change(path).string();
    } else if (key == "graph") {
      try {
        Graph snapshot = parse_graph(dump(value));
        change_paths(snapshot, change);
        value = Json::parse(format_graph(snapshot));
      } catch (const Error&) {
        continue;  // It stays as it is, and the window says what is wrong with it.
      }
    } else {
      change_view_paths(value, change);
    }
  }
}

}  // namespace

Graph parse_graph(std::string_view json) {
  const Json root = parse_lenient_json(json);
  const char* const no_graph = "this is no graph: it must be an object with a list of \"nodes\"";
  if (!root.is_object()) throw Error(no_graph);

  Members members(root);
  if (const Json* version = members.take("version")) check_version(*version);
  const Json* nodes = members.take("nodes");
  if (nodes == nullptr || !nodes->is_array()) throw Error(no_graph);
  if (nodes->size() > max_graph_nodes) {
    throw Error("it has " + counted(nodes->size(), "node") + ", and the limit is " +
                std::to_string(max_graph_nodes));
  }

  Graph graph;
  for (const Json& node : *nodes) graph.nodes.push_back(read_node(node, graph.nodes.size() + 1));
  if (const Json* space = members.take("space")) graph.space = read_space(*space);
  if (const Json* plan = members.take("plan")) graph.plan = read_plan(*plan, R"({"tuning": "off"})");
  graph.extra = members.rest();
  return graph;
}

std::string format_graph(const Graph& graph) {
  std::vector<std::string> members{member("version", std::to_string(file_version))};
  if (graph.space == Space::linear) members.push_back(member("space", dump("linear")));
  if (!graph.plan.empty()) members.push_back(format_plan(graph.plan));
  for (const auto& [key, json] : graph.extra) members.push_back(member(key, json));
  std::vector<std::string> nodes;
  nodes.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) nodes.push_back("\n    " + format_node(node));
  members.push_back(member("nodes", "[" + joined(nodes, ",") + "\n  ]"));
  return "{\n  " + joined(members, ",\n  ") + "\n}\n";
}

void change_paths(Graph& graph, const std::function<fs::path(const fs::path&)>& change) {
  for (Node& node : graph.nodes) {
    if (!node.path.empty()) node.path = change(node.path).string();
    const FilterSpec* filter = find_filter(node.filter);
    for (auto& [name, value] : node.params) {
      const ParamSpec* param = filter != nullptr ? filter->find_param(name) : nullptr;
      if (param == nullptr || param->text.form != kernels::TextForm::path) continue;
      if (const std::string path = format_value(value); !path.empty()) value = change(path).string();
    }
  }
  if (const auto text = graph.extra.find(view_key); text != graph.extra.end()) {
    Json view = Json::parse(text->second);
    change_view_paths(view, change);
    text->second = dump(view);
  }
}

Graph load_graph(const fs::path& path) {
  const std::string text = read_start_of_file(path, max_json_bytes + 1);
  try {
    Graph graph = parse_graph(text);
    change_paths(graph, [&](const fs::path& file) { return (folder_of(path) / file).lexically_normal(); });
    return graph;
  } catch (const Error& error) {
    throw Error(path.string() + ": " + error.what());
  }
}

void save_graph(const Graph& graph, const fs::path& path) {
  Graph portable = graph;
  change_paths(portable, [&](const fs::path& file) {
    return fs::absolute(file).lexically_normal().lexically_proximate(folder_of(path));
  });
  write_file(path, format_graph(portable));
}

}  // namespace fuselab
