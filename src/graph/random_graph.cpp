// Grows a random graph a node at a time, keeping track of the loose ends that must still reach an output.
#include "graph/random_graph.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace fuselab {
namespace {

constexpr int most_size_changes = 2;  // Bounds the size of the images.
constexpr int largest_radius = 40;

double random_real(const ParamSpec& param, Dice& dice) {
  const double usual = std::get<double>(param.default_value);
  const double value = param.logarithmic
                           ? usual * dice.real(0.4, 1.6)
                           : usual + (param.slider_max - param.slider_min) * dice.real(-0.1, 0.1);
  return std::clamp(std::round(value * 1000) / 1000, param.slider_min, param.slider_max);
}

double random_integer(const ParamSpec& param, Dice& dice) {
  const auto usual = static_cast<int>(std::get<double>(param.default_value));
  const int large = std::min(static_cast<int>(param.slider_max * 2 / 3), largest_radius);
  int value = usual;
  if (dice.one_in(12) && large > usual) {
    value = dice.integer((usual + large) / 2, large);
  } else if (dice.one_in(2)) {
    value += dice.integer(-2, 2);
  }
  return std::clamp<double>(value, param.slider_min, param.slider_max);
}

// Filters that read neighbours or join branches are the ones that exercise the planner.
int weight_of(const FilterSpec& filter) {
  if (filter.find_param(border_param) != nullptr) return filter.resizes ? 2 : 3;
  return filter.inputs > 1 ? 2 : 1;
}

class GraphGrower {
 public:
  explicit GraphGrower(uint32_t seed) : dice_(seed) {}

  Graph grow(int filter_nodes) {
    if (dice_.one_in(10)) graph_.space = Space::linear;
    outputs_left_ = filter_nodes > 1 && dice_.one_in(5) ? 2 : 1;
    const int inputs = filter_nodes > 1 && dice_.one_in(5) ? 2 : 1;
    for (int i = 0; i < inputs; ++i) add_loose_end(add_node(input_filter, {}));

    for (int left = filter_nodes; left > 0; --left) add_filter(left);

    for (const std::string& end : loose_ends_) add_output(end);
    if (outputs_left_ > 0) add_output(dice_.pick(same_size_));
    return std::move(graph_);
  }

 private:
  std::string add_node(std::string_view filter, const std::vector<std::string>& inputs) {
    Node node = random_node(*find_filter(filter), dice_);
    node.id = graph_.unused_id(filter);
    node.inputs.assign(inputs.begin(), inputs.end());
    return graph_.nodes.emplace_back(std::move(node)).id;
  }

  void add_loose_end(const std::string& id) {
    loose_ends_.push_back(id);
    same_size_.push_back(id);
  }

  void add_output(const std::string& source) {
    add_node(output_filter, {source});
    --outputs_left_;
  }

  // `left` counts this filter too. Each loose end beyond the outputs takes one filter to join to another.
  void add_filter(int left) {
    const int joins_needed = static_cast<int>(loose_ends_.size()) - outputs_left_;
    const FilterSpec& filter = pick_filter(joins_needed == left, joins_needed <= 0);
    const bool resizes = filter.resizes;
    const bool branches = filter.inputs == 1 && !resizes && joins_needed + 1 < left && dice_.one_in(5);

    const bool leaves_out = filter.optional_inputs > 0 && filter.needed_inputs() > 1 && dice_.one_in(2);
    std::vector<std::string> inputs;
    while (std::ssize(inputs) < (leaves_out ? filter.needed_inputs() : filter.inputs)) {
      inputs.push_back(branches || loose_ends_.empty() ? recent_node(inputs) : dice_.pick(loose_ends_));
      std::erase(loose_ends_, inputs.back());
    }
    const std::string id = add_node(filter.name, inputs);

    if (resizes) {  // No earlier node can be joined to this one.
      ++size_changes_;
      for (const std::string& end : loose_ends_) add_output(end);
      loose_ends_.clear();
      same_size_.clear();
    }
    add_loose_end(id);
  }

  const FilterSpec& pick_filter(bool must_join, bool may_resize) {
    std::vector<const FilterSpec*> tickets;
    for (const FilterSpec& filter : catalog()) {
      // A source would bring a size of its own.
      if (filter.inputs == 0 || filter.name == output_filter) continue;
      if (filter.resizes && (!may_resize || size_changes_ == most_size_changes)) continue;
      // The difference of an image and itself would leave nothing to look at.
      if (filter.inputs > std::ssize(same_size_) || (must_join && filter.inputs < 2)) continue;
      tickets.insert(tickets.end(), weight_of(filter), &filter);
    }
    if (tickets.empty()) throw Error("random graphs need a filter with two inputs in the catalog");
    return *dice_.pick(tickets);
  }

  // One of the last few nodes, which makes a small diamond.
  std::string recent_node(const std::vector<std::string>& except) {
    constexpr size_t how_recent = 5;
    std::vector<std::string> candidates;
    for (auto id = same_size_.rbegin(); id != same_size_.rend() && candidates.size() < how_recent; ++id) {
      if (std::ranges::find(except, *id) == except.end()) candidates.push_back(*id);
    }
    return dice_.pick(candidates);
  }

  Dice dice_;
  Graph graph_;
  std::vector<std::string> loose_ends_;  // Nodes that nothing reads yet.
  std::vector<std::string> same_size_;   // Nodes since the last change of size.
  int outputs_left_ = 1;
  int size_changes_ = 0;
};

}  // namespace

Graph random_graph(uint32_t seed, int filter_nodes) { return GraphGrower(seed).grow(filter_nodes); }

Node random_node(const FilterSpec& filter, Dice& dice) {
  Node node;
  node.filter = filter.name;
  if (filter.name == input_filter) return node;  // Its parameters describe a file.
  for (const ParamSpec& param : filter.params) {
    if (param.kind == ParamKind::choice) {
      node.params[param.name] = dice.pick(param.choices);
    } else if (param.kind == ParamKind::text) {
      if (!param.text.examples.empty()) node.params[param.name] = dice.pick(param.text.examples);
    } else if (param.kind == ParamKind::real) {
      node.params[param.name] = random_real(param, dice);
    } else if (!filter.resizes && filter.inputs > 0) {
      node.params[param.name] = random_integer(param, dice);
    }
  }
  return node;
}

}  // namespace fuselab
