// Makes the graphs and the input images of `verify`.
#include "engine/verify_cases.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/dice.hpp"
#include "core/hash.hpp"
#include "graph/random_graph.hpp"
#include "graph/sources.hpp"

namespace fuselab {
namespace {

constexpr std::array layouts{Layout::rgb, Layout::grey, Layout::rgba, Layout::grey_alpha};
constexpr std::array depths{Depth::u8, Depth::f32, Depth::u16};

enum class Alpha { substantial, with_holes };

// Blocks with hard edges under noise, so that a read from the wrong place shows.
SharedImage random_image(const ImageInfo& info, Alpha alpha, Dice& dice) {
  auto image = std::make_shared<Image>(info);
  const int colours = info.colour_channels();
  for (int y = 0; y < info.size.height; ++y) {
    for (int x = 0; x < info.size.width; ++x) {
      for (int c = 0; c < colours; ++c) {
        const double block = (x / (11 + c) + y / (7 + 2 * c)) % 3 * 0.3;
        image->set(x, y, c, static_cast<float>(block + dice.real(0, 0.4)));
      }
      if (info.samples() == colours) continue;
      const bool hole = alpha == Alpha::with_holes && (x / 9 + y / 6) % 5 == 1;
      const double opacity = hole ? 0 : dice.real(0.5, 1);
      image->set(x, y, colours, info.has_alpha() ? static_cast<float>(opacity) : 1);
    }
  }
  return image;
}

// The default node with one parameter changed: text to each example, and a number to each end of its slider
// and, for a radius, in between.
std::vector<Node> extreme_nodes(const FilterSpec& filter) {
  constexpr double longest_side = 150;
  std::vector<Node> nodes;
  for (const ParamSpec& param : filter.params) {
    const auto add = [&](const ParamValue& value) {
      Node& node = nodes.emplace_back();
      node.filter = filter.name;
      node.params[param.name] = value;
    };
    for (const std::string& example : param.text.examples) add(example);
    if (!param.is_number()) continue;
    std::vector values{param.slider_min, param.slider_max};
    if (param.kind == ParamKind::integer) {
      if (filter.resizes || filter.inputs == 0) values.back() = std::min(values.back(), longest_side);
      values.push_back(std::round(std::sqrt(values.back())));
    }
    for (const double value : values) {
      if (ParamValue(value) != param.default_value && value >= param.min) add(value);
    }
  }
  return nodes;
}

// Gives each choice an equal share of the nodes, in an order of its own, so that combinations vary.
void deal_choices(const ParamSpec& param, std::vector<Node>& nodes, Dice& dice) {
  std::vector<std::string> deck;
  for (Node& node : nodes) {
    if (deck.empty()) deck = param.choices;
    const std::string choice = dice.pick(deck);
    std::erase(deck, choice);
    node.params[param.name] = choice;
  }
}

// Hardware has modes that interact, so each combination of the choices gets a node. They are shuffled, so
// that none goes with one format only.
std::vector<Node> every_combination(const FilterSpec& filter, Dice& dice) {
  size_t count = 1;
  for (const ParamSpec& param : filter.params) count *= std::max<size_t>(param.choices.size(), 1);
  std::vector<Node> nodes;
  for (size_t i = 0; i < count; ++i) {
    Node& node = nodes.emplace_back(random_node(filter, dice));
    size_t digits = i;
    for (const ParamSpec& param : filter.params) {
      if (param.choices.empty()) continue;
      node.params[param.name] = param.choices[digits % param.choices.size()];
      digits /= param.choices.size();
    }
    std::swap(node, nodes[dice.integer(0, static_cast<int>(i))]);
  }
  return nodes;
}

std::vector<Node> nodes_to_check(const FilterSpec& filter, Dice& dice) {
  const size_t formats = layouts.size() * depths.size();
  std::vector<Node> nodes = extreme_nodes(filter);
  size_t count = std::max(formats, nodes.size() + layouts.size());
  for (const ParamSpec& param : filter.params) count = std::max(count, param.choices.size());
  while (nodes.size() < count) nodes.push_back(random_node(filter, dice));
  for (const ParamSpec& param : filter.params) {
    if (param.kind == ParamKind::choice) deal_choices(param, nodes, dice);
  }
  if (filter.name == "texture_sample")
    std::ranges::move(every_combination(filter, dice), std::back_inserter(nodes));
  return nodes;
}

Graph graph_around(Node node, int inputs) {
  Graph graph;
  for (int i = 0; i < inputs; ++i) {
    Node input;
    input.filter = input_filter;
    input.id = graph.unused_id(input_filter);
    node.inputs.emplace_back(input.id);
    graph.nodes.push_back(input);
  }
  node.id = node.filter;
  Node output;
  output.id = output.filter = output_filter;
  output.inputs = {node.id};
  graph.nodes.push_back(node);
  graph.nodes.push_back(output);
  return graph;
}

}  // namespace

std::vector<VerifyCase> filter_cases(uint32_t seed) {
  constexpr auto sizes = std::to_array<Size>({{67, 45}, {128, 64}, {97, 131}});
  constexpr Size smaller_than_a_window{3, 2};
  std::vector<VerifyCase> cases;
  for (const FilterSpec& filter : catalog()) {
    if (filter.name == input_filter || filter.name == output_filter) continue;
    Dice dice(static_cast<uint32_t>(hash_of(seed, filter.name)));
    const std::vector<Node> nodes = nodes_to_check(filter, dice);
    for (size_t i = 0; i < nodes.size(); ++i) {
      VerifyCase& next = cases.emplace_back();
      next.name = filter.name + " " + std::to_string(i + 1);
      const int inputs = filter.inputs - static_cast<int>(i / layouts.size()) % (filter.optional_inputs + 1);
      next.filter = &filter;
      const Size size = i + 1 == nodes.size() ? smaller_than_a_window : dice.pick(sizes);
      next.graph = graph_around(with_source_size(nodes[i], size), inputs);
      // Four layouts and three depths, stepped together, meet in all twelve ways.
      ImageInfo info{size, layouts[i % layouts.size()], depths[i % depths.size()]};
      for (int input = 0; input < inputs; ++input) {
        // Dividing by an alpha near zero would magnify the rounding in which back ends may differ.
        next.inputs.push_back(random_image(info, Alpha::substantial, dice));
        info.layout = dice.pick(layouts);
      }
    }
  }
  return cases;
}

std::vector<VerifyCase> graph_cases(uint32_t seed, int count) {
  // An odd count, so that each size comes with a variation and without.
  constexpr auto sizes = std::to_array<Size>({{67, 43},
                                              {257, 129},
                                              {1, 1},
                                              {129, 65},
                                              {1, 97},
                                              {33, 31},
                                              {509, 331},
                                              {101, 1},
                                              {127, 63},
                                              {256, 96},
                                              {2, 3},
                                              {191, 193},
                                              {31, 257},
                                              {640, 359},
                                              {65, 17},
                                              {260, 67},
                                              {13, 7}});
  std::vector<VerifyCase> cases(count);
  for (int i = 0; i < count; ++i) {
    const auto graph_seed = static_cast<uint32_t>(hash_of(seed, i));
    Dice dice(~graph_seed);
    const int nodes = dice.one_in(10) ? dice.integer(10, 20) : dice.integer(2, 7);

    VerifyCase& next = cases[i];
    next.name = "graph " + std::to_string(i + 1);
    next.graph = random_graph(graph_seed, nodes);
    next.variation = i % 2 == 0 ? 0 : dice.integer(1, 1000000);
    while (next.inputs.size() < next.graph.ids_of(input_filter).size()) {
      const ImageInfo info{sizes[i % sizes.size()], dice.pick(layouts), dice.pick(depths)};
      next.inputs.push_back(random_image(info, Alpha::with_holes, dice));
    }
  }
  return cases;
}

}  // namespace fuselab
