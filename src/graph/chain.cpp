// Reads chains and --set settings.
#include "graph/chain.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/error.hpp"
#include "core/source_text.hpp"
#include "core/text.hpp"
#include "graph/limits.hpp"
#include "graph/node_params.hpp"
#include "graph/plan_choices.hpp"
#include "graph/spelling.hpp"

namespace fuselab {
namespace {

// Word processors and web pages turn straight quotes into the last two kinds.
using QuotationMarks = std::pair<std::string_view, std::string_view>;
constexpr std::array<QuotationMarks, 4> quotation_marks{{{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}}};

const QuotationMarks* quotation_at(std::string_view text) {
  const auto* found =
      std::ranges::find_if(quotation_marks, [&](const auto& marks) { return text.starts_with(marks.first); });
  return found == quotation_marks.end() ? nullptr : found;
}

bool is_text(const ParamSpec* param) { return param != nullptr && param->kind == ParamKind::text; }

// Sets one parameter from its text. Returns what is wrong, or nothing.
std::string set_param(Node& node, const FilterSpec& filter, std::string_view name, const std::string& text) {
  const FilterSpec spec = spec_of(node, filter);
  const ParamSpec* param = spec.find_param(plain_name(name));
  if (param == nullptr) return unknown_param_message(spec, name);
  const ParamValue value = plain_value(*param, text);
  if (std::string complaint = bad_value_message(*param, value); !complaint.empty()) return complaint;
  if (is_text(param)) {
    set_text(node, *param, text);
  } else {
    node.params[param->name] = value;
  }
  return "";
}

// chain = [step {"|" step}];  step = filter {[name "="] value}
class ChainParser {
 public:
  explicit ChainParser(std::string_view text) : text_(without_byte_order_mark(text)) {}

  Graph parse() {
    if (text_.size() > max_chain_bytes) throw Error("the chain is longer than 1 MiB, which is the limit");
    append(input_filter);
    skip_spaces();
    if (!at_end()) {
      parse_step(true);
      while (accept('|')) parse_step(false);
    }
    if (graph_.nodes.back().filter != output_filter) append(output_filter);
    return std::move(graph_);
  }

 private:
  [[noreturn]] void fail(size_t where, const std::string& cause) const {
    throw Error("in the chain, at column " + std::to_string(count_characters(text_.substr(0, where)) + 1) +
                ": " + cause);
  }

  [[nodiscard]] bool at_end() const { return at_ == text_.size(); }

  // In bytes, or 0 for anything else. Text copied from a web page often holds no-break spaces, and text
  // from a script a backslash at the end of a line.
  [[nodiscard]] size_t space_length() const {
    if (text_.substr(at_).starts_with("\\\n") || text_.substr(at_).starts_with("\\\r")) return 2;
    if (text_.substr(at_).starts_with("\u00A0")) return 2;
    return !at_end() && trimmed(text_.substr(at_, 1)).empty() ? 1 : 0;
  }

  void skip_spaces() {
    while (space_length() > 0) at_ += space_length();
  }

  bool accept(char symbol) {
    if (at_end() || text_[at_] != symbol) return false;
    ++at_;
    skip_spaces();
    return true;
  }

  // A quoted text, or all up to the next space, '|' or '='.
  std::string read_word(const std::string& expected) {
    const size_t start = at_;
    std::string_view word;
    if (const QuotationMarks* marks = quotation_at(text_.substr(at_))) {
      const size_t first = at_ + marks->first.size();
      const size_t close = text_.find(marks->second, first);
      if (close == std::string_view::npos) fail(start, "this quotation mark is never closed");
      word = text_.substr(first, close - first);
      at_ = close + marks->second.size();
      accept(',');
    } else {
      while (!at_end() && space_length() == 0 && text_[at_] != '|' && text_[at_] != '=') ++at_;
      word = text_.substr(start, at_ - start);
      if (word.ends_with(',')) word.remove_suffix(1);  // As in "sigma=2, radius=6".
      if (word.empty()) fail(start, "expected " + expected);
    }
    skip_spaces();
    return std::string(word);
  }

  Node& append(std::string_view filter) {
    if (graph_.nodes.size() == max_graph_nodes) {
      fail(at_, "the limit is " + counted(max_graph_nodes, "node") + ", with the input and the output");
    }
    Node node;
    node.filter = filter;
    const int number = ++uses_[node.filter];
    node.id = number == 1 ? node.filter : node.filter + std::to_string(number);
    if (!graph_.nodes.empty()) node.inputs = {graph_.nodes.back().id};
    return graph_.nodes.emplace_back(std::move(node));
  }

  void parse_step(bool is_first) {
    const size_t start = at_;
    const std::string name = read_word("a filter's name");
    const FilterSpec* filter = find_filter(plain_name(name));
    if (filter == nullptr) fail(start, unknown_filter_message(name));
    if (filter->needed_inputs() > 1) {
      fail(start, filter->name + " takes " + counted(filter->needed_inputs(), "input") +
                      ", but a chain has one line of pixels; use a graph file");
    }
    // The two ends are implied, but may be written.
    const bool is_input = filter->name == input_filter;
    if (is_input && !is_first) fail(start, "input can only come first");
    if (graph_.nodes.back().filter == output_filter) fail(start, "nothing can come after output");

    if (filter->inputs == 0 && !is_input) {
      if (!is_first) {
        fail(start, filter->name +
                        " makes an image of its own and takes no input, so it can only come first; " +
                        "to combine it with another image, use a graph file");
      }
      graph_.nodes.clear();
    }

    Node& node = is_input ? graph_.nodes.front() : append(filter->name);
    parse_params(node, *filter);
  }

  struct Typed {
    size_t start = 0;
    std::string name, value;
  };

  // A mistake near text that has no quotes is most likely the lack of them.
  [[noreturn]] void fail_in_params(size_t where, const std::string& cause) const {
    fail(where, cause + (may_lack_quotes_ ? ". Text with a space, '=' or '|' in it goes in quotes" : ""));
  }

  void parse_params(Node& node, const FilterSpec& filter) {
    may_lack_quotes_ = std::ranges::any_of(filter.params, [](const auto& param) { return is_text(&param); });
    std::vector<Typed> all;
    while (!at_end() && text_[at_] != '|') {
      if (all.size() == max_step_params) fail_in_params(at_, "no filter has this many parameters");
      Typed typed = parse_param(filter);
      if (std::ranges::count(all, typed.name, &Typed::name) > 0) {
        fail_in_params(typed.start, typed.name + " is given twice; a value with no NAME= before it goes to " +
                                        filter.params.front().name);
      }
      all.push_back(std::move(typed));
    }
    // Code goes first, as it declares sliders.
    std::ranges::stable_partition(all,
                                  [&](const Typed& typed) { return is_text(filter.find_param(typed.name)); });
    for (const Typed& typed : all) {
      if (const std::string complaint = set_param(node, filter, typed.name, typed.value);
          !complaint.empty()) {
        const ParamSpec* param = filter.find_param(typed.name);
        if (param != nullptr && (!is_text(param) || all.size() == 1)) may_lack_quotes_ = false;
        fail_in_params(typed.start, "node " + in_quotes(node.id) + ": " + complaint);
      }
    }
  }

  std::string read_value(const ParamSpec* param, const std::string& expected) {
    if (is_text(param) && quotation_at(text_.substr(at_)) != nullptr) may_lack_quotes_ = false;
    if (may_lack_quotes_ && !at_end() && text_[at_] == '=') fail_in_params(at_, "expected " + expected);
    return read_word(expected);
  }

  Typed parse_param(const FilterSpec& filter) {
    const size_t start = at_;
    const ParamSpec* first = filter.params.empty() ? nullptr : &filter.params.front();
    const bool is_quoted_text = is_text(first) && quotation_at(text_.substr(at_)) != nullptr;
    const std::string word = read_value(first, "a parameter");
    const std::string name = plain_name(word);
    if (is_quoted_text) return {start, first->name, word};
    if (accept('=')) {
      if (first == nullptr) fail(start, unknown_param_message(filter, word));
      return {start, name, read_value(filter.find_param(name), "a value for " + name)};
    }
    if (first == nullptr || std::ranges::count(first->choices, name) == 0) {
      if (find_filter(name) != nullptr) fail(start, "put a '|' before the filter " + in_quotes(word));
      if (filter.find_param(name) != nullptr) fail(start, "write this parameter as " + word + "=VALUE");
    }
    if (first == nullptr)
      fail(start, filter.name + " has no parameters, so it cannot take " + in_quotes(word));
    return {start, first->name, word};
  }

  std::string_view text_;
  size_t at_ = 0;
  bool may_lack_quotes_ = false;
  Graph graph_;
  std::map<std::string, int> uses_;
};

struct Setting {
  std::string_view node, param, value;
};

constexpr std::string_view plan_word = "plan";

// The "NODE" of "NODE.plan", unless a node has that whole id.
std::optional<std::string_view> owner_of_plan(const Graph& graph, std::string_view path) {
  const size_t dot = path.rfind('.');
  if (dot == std::string_view::npos || graph.find(path) != nullptr) return std::nullopt;
  return plain_name(path.substr(dot + 1)) == plan_word ? std::optional(path.substr(0, dot)) : std::nullopt;
}

// A node may be called "plan", and keeps its parameters.
bool is_for_whole_plan(const Graph& graph, const Setting& setting) {
  if (plain_name(setting.node) != plan_word) return false;
  return graph.find(setting.node) == nullptr ||
         std::ranges::count(graph_plan_choices(), plain_name(setting.param), &ParamSpec::name) > 0;
}

// An id may itself hold '.' and '=', so each '=' is tried until the text before it names a node.
std::optional<Setting> split_setting(const Graph& graph, std::string_view text) {
  std::optional<Setting> first;
  for (size_t equals = 0; equals < text.size(); ++equals) {
    if (text[equals] != '=') continue;
    const size_t dot = text.rfind('.', equals);
    if (dot == std::string_view::npos) continue;
    Setting setting{text.substr(0, dot), text.substr(dot + 1, equals - dot - 1), text.substr(equals + 1)};
    if (graph.find(owner_of_plan(graph, setting.node).value_or(setting.node)) != nullptr) return setting;
    if (!first) first = setting;
  }
  return first;
}

// A shell removes one pair of quotes, and people who know chains often write another.
std::string without_quotes(std::string_view text) {
  const QuotationMarks* marks = quotation_at(text);
  if (marks == nullptr) return std::string(text);
  const std::string_view rest = text.substr(marks->first.size());
  const size_t close = rest.find(marks->second);
  const bool is_one_quotation =
      close != std::string_view::npos && close + marks->second.size() == rest.size();
  return std::string(is_one_quotation ? rest.substr(0, close) : text);
}

}  // namespace

Graph parse_chain(std::string_view chain) { return ChainParser(chain).parse(); }

void apply_setting(Graph& graph, std::string_view setting) {
  const std::string context = "cannot set " + in_quotes(setting) + ": ";
  const std::optional<Setting> parts = split_setting(graph, setting);
  if (!parts) throw Error(context + "write it as NODE.PARAM=VALUE");

  const auto choose = [&](PlanChoices& choices, std::span<const ParamSpec> allowed) {
    const ParamValue option = without_quotes(parts->value);
    // A default leaves no entry behind, so the name is checked with the option as it was typed.
    PlanChoices trial{{plain_name(parts->param), option}};
    if (std::ranges::count(allowed, trial.begin()->first, &ParamSpec::name) > 0)
      set_plan_choice(trial, parts->param, option);
    if (const auto problems = plan_problems(trial, allowed); !problems.empty())
      throw Error(context + problems.front());
    set_plan_choice(choices, parts->param, option);
  };
  if (is_for_whole_plan(graph, *parts)) return choose(graph.plan, graph_plan_choices());

  const std::optional<std::string_view> owner = owner_of_plan(graph, parts->node);
  const std::string_view id = owner.value_or(parts->node);
  Node* node = graph.find(id);
  if (node == nullptr) {
    std::vector<std::string> ids;
    ids.reserve(graph.nodes.size());
    for (const Node& other : graph.nodes) ids.push_back(other.id);
    throw Error(context + "there is no node " + in_quotes(id) +
                (ids.empty() ? "" : "; did you mean " + in_quotes(nearest_name(id, ids)) + "?"));
  }
  if (owner) return choose(node->plan, node_plan_choices());
  const FilterSpec* filter = find_filter(node->filter);
  const std::string complaint = filter != nullptr
                                    ? set_param(*node, *filter, parts->param, without_quotes(parts->value))
                                    : unknown_filter_message(node->filter);
  if (!complaint.empty()) throw Error(context + complaint);
}

}  // namespace fuselab
