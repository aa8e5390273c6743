// Checks nodes and wires, and orders the nodes. Nothing here recurses, so a graph may be of any depth.
#include "graph/validate.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "graph/node_params.hpp"
#include "graph/plan_choices.hpp"
#include "graph/spelling.hpp"

namespace fuselab {
namespace {

// Finds nodes by id in constant time.
class NodeIndex {
 public:
  explicit NodeIndex(const Graph& graph) : graph_(graph) {
    nodes_.reserve(graph.nodes.size());
    for (const Node& node : graph.nodes) {
      if (!nodes_.emplace(node.id, &node).second) repeated_.insert(node.id);
    }
  }

  [[nodiscard]] const Node* find(std::string_view id) const {
    const auto found = nodes_.find(id);
    return found == nodes_.end() ? nullptr : found->second;
  }
  [[nodiscard]] const Node* source_of(const std::optional<std::string>& wire) const {
    return wire ? find(*wire) : nullptr;
  }
  [[nodiscard]] bool is_repeated(std::string_view id) const { return repeated_.contains(id); }

  [[nodiscard]] std::string nearest_id(std::string_view id, const Node& except) const {
    std::vector<std::string> ids;
    for (const Node& node : graph_.nodes) {
      if (&node != &except && node.filter != output_filter) ids.push_back(node.id);
    }
    return nearest_name(id, ids);
  }

 private:
  const Graph& graph_;
  std::unordered_map<std::string_view, const Node*> nodes_;
  std::unordered_set<std::string_view> repeated_;
};

// The wires that count: all of them, or a bypassed node's first.
std::span<const std::optional<std::string>> live_wires(const Node& node) {
  return std::span(node.inputs)
      .first(node.bypass ? std::min<size_t>(node.inputs.size(), 1) : node.inputs.size());
}

class Checker {
 public:
  explicit Checker(const Graph& graph) : graph_(graph), index_(graph), states_(graph.nodes.size()) {
    for (const std::string& cause : plan_problems(graph.plan, graph_plan_choices()))
      problems_.push_back({"", cause});
  }

  [[nodiscard]] const NodeIndex& index() const { return index_; }
  [[nodiscard]] const std::vector<Problem>& problems() const { return problems_; }
  [[nodiscard]] const std::vector<const Node*>& order() const { return order_; }

  // Checks `root` and all that it depends on, depth first, and adds them to the order.
  void visit(const Node& root) {
    enter(root);
    while (!path_.empty()) {
      Step& step = path_.back();
      const auto wires = live_wires(*step.node);
      if (step.next_wire == wires.size()) {
        state_of(*step.node) = State::done;
        check_node(*step.node);
        order_.push_back(step.node);
        path_.pop_back();
      } else if (const Node* source = index_.source_of(wires[step.next_wire++])) {
        enter(*source);
      }
    }
  }

 private:
  enum class State { unseen, on_path, done };
  struct Step {
    const Node* node;
    size_t next_wire;
  };

  State& state_of(const Node& node) { return states_[&node - graph_.nodes.data()]; }

  void report(const Node& node, const std::string& cause) {
    problems_.push_back({node.id, "node " + in_quotes(node.id) + ": " + cause});
  }

  void enter(const Node& node) {
    if (state_of(node) == State::on_path) report_cycle(node);
    if (state_of(node) != State::unseen) return;
    state_of(node) = State::on_path;
    path_.push_back({&node, 0});
  }

  // The path runs against the wires, so reading it backwards follows the pixels.
  void report_cycle(const Node& node) {
    constexpr size_t most_named = 8;
    std::vector<std::string> ids{node.id};
    auto step = path_.rbegin();
    for (; step->node != &node && ids.size() < most_named; ++step) ids.push_back(step->node->id);
    if (step->node != &node) ids.emplace_back("...");
    ids.push_back(node.id);
    report(node, "it is part of a cycle (" + joined(ids, " -> ") + "); remove one of those wires");
  }

  void check_node(const Node& node) {
    if (index_.is_repeated(node.id)) report(node, "another node has the same id; rename one of them");
    const FilterSpec* filter = find_filter(node.filter);
    if (filter == nullptr) {
      report(node, unknown_filter_message(node.filter));
      return;
    }
    const FilterSpec spec = spec_of(node, *filter);
    check_params(node, spec);
    for (const std::string& cause : plan_problems(node.plan, node_plan_choices())) report(node, cause);
    check_extra_keys(node, spec);
    check_wires(node, *filter);
  }

  void check_params(const Node& node, const FilterSpec& filter) {
    for (const auto& [name, value] : node.params) {
      const ParamSpec* param = filter.find_param(name);
      if (param == nullptr && has_broken_code(node)) continue;  // It may be a slider after the mistake.
      const std::string cause =
          param != nullptr ? bad_value_message(*param, value) : unknown_param_message(filter, name);
      if (!cause.empty()) report(node, cause);
    }
  }

  // Unknown keys are allowed, but ignoring one that was meant to take effect would give a wrong picture.
  void check_extra_keys(const Node& node, const FilterSpec& filter) {
    for (const auto& [key, value] : node.extra) {
      const std::string name = plain_name(key);
      if (filter.find_param(name) != nullptr) {
        report(node, in_quotes(key) + " is a parameter; move it into \"params\"");
      } else if (name == "parameters" || edit_distance(name, "params") <= 1) {
        report(node, "the key " + in_quotes(key) + " means nothing; did you mean 'params'?");
      } else if (name == "bypassed" || edit_distance(name, "bypass") <= 1) {
        report(node, "the key " + in_quotes(key) + " means nothing; did you mean 'bypass'?");
      }
    }
  }

  void check_wires(const Node& node, const FilterSpec& filter) {
    const size_t sockets = filter.inputs;
    if (node.inputs.size() > sockets) {
      report(node, filter.name + " takes " + counted(sockets, "input") + ", not " +
                       std::to_string(node.inputs.size()));
    }
    // An optional input is needed too if a later one has a wire.
    size_t needed = std::min(node.inputs.size(), sockets);
    while (needed > 0 && !node.inputs[needed - 1]) --needed;
    needed = node.bypass ? std::min<size_t>(sockets, 1) : std::max<size_t>(needed, filter.needed_inputs());
    for (size_t socket = 0; socket < needed; ++socket) {
      if (const auto wire = socket < node.inputs.size() ? node.inputs[socket] : std::nullopt) {
        check_source(node, *wire);
      } else {
        const std::string which = sockets == 1 ? "its input" : "input " + std::to_string(socket + 1);
        report(node, which + " is missing; wire a node to it");
      }
    }
  }

  void check_source(const Node& node, const std::string& id) {
    const Node* source = index_.find(id);
    if (source == nullptr) {
      // A search reads every id, so a graph with thousands of such mistakes gets hints for the first only.
      constexpr size_t most_hints = 20;
      const std::string nearest = problems_.size() < most_hints ? index_.nearest_id(id, node) : "";
      report(node, "its input " + in_quotes(id) + " does not exist" +
                       (nearest.empty() ? "" : "; did you mean " + in_quotes(nearest) + "?"));
    } else if (source->filter == output_filter) {
      report(node, "its input " + in_quotes(id) + " is an output node; wire it to the node before that");
    }
  }

  const Graph& graph_;
  NodeIndex index_;
  std::vector<State> states_;
  std::vector<Step> path_;
  std::vector<const Node*> order_;
  std::vector<Problem> problems_;
};

}  // namespace

std::vector<Problem> find_problems(const Graph& graph) {
  Checker checker(graph);
  for (const Node& node : graph.nodes) checker.visit(node);
  std::vector<Problem> problems = checker.problems();
  if (graph.ids_of(output_filter).empty()) {
    problems.push_back({"", "the graph has no output; add a node with the filter 'output'"});
  }
  return problems;
}

std::vector<const Node*> evaluation_order(const Graph& graph, std::span<const std::string> results) {
  Checker checker(graph);
  for (const std::string& id : results) {
    const Node* node = checker.index().find(id);
    if (node == nullptr) throw Error("the graph has no node " + in_quotes(id));
    checker.visit(*node);
  }
  if (!checker.problems().empty()) throw Error(checker.problems().front().message);
  return checker.order();
}

bool would_make_cycle(const Graph& graph, std::string_view from, std::string_view to) {
  // It would if `from` depends on `to`. Every wire counts, as a bypass may be switched off later.
  const NodeIndex index(graph);
  std::unordered_set<std::string_view> seen{from};
  std::vector<std::string_view> pending{from};
  while (!pending.empty()) {
    const Node* node = index.find(pending.back());
    pending.pop_back();
    if (node == nullptr) continue;
    for (const auto& wire : node->inputs) {
      if (wire && seen.insert(*wire).second) pending.emplace_back(*wire);
    }
  }
  return seen.contains(to);
}

}  // namespace fuselab
