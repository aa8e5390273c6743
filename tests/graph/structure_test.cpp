// Validation, the order of evaluation, and random graphs.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <utility>

#include "graph/chain.hpp"
#include "graph/graph_json.hpp"
#include "graph/random_graph.hpp"
#include "graph/validate.hpp"
#include "support/errors.hpp"

namespace fuselab::testing {
namespace {

using Ids = std::vector<std::string>;

// An input "in", these nodes, and an output that reads "a".
Graph graph_with(const std::string& nodes) {
  return parse_graph(R"({"nodes": [{"id": "out", "filter": "output", "inputs": ["a"]}, )" + nodes +
                     R"(, {"id": "in", "filter": "input"}]})");
}

Ids order_of(const Graph& graph) {
  Ids ids;
  for (const Node* node : evaluation_order(graph, graph.ids_of(output_filter))) ids.push_back(node->id);
  return ids;
}

// The graph has one problem, which marks node "a" and stops the graph from running.
void expect_problem(const std::string& nodes, std::initializer_list<std::string_view> phrases) {
  const Graph graph = graph_with(nodes);
  const std::vector<Problem> problems = find_problems(graph);
  ASSERT_EQ(problems.size(), 1) << nodes;
  EXPECT_EQ(problems[0].node, "a");
  EXPECT_TRUE(mentions(problems[0].message, {"node 'a'"}));
  EXPECT_TRUE(mentions(problems[0].message, phrases));
  EXPECT_EQ(error_of([&] { order_of(graph); }), problems[0].message);
}

TEST(Problems, OfNamesAndValues) {
  expect_problem(R"({"id": "a", "filter": "gaussian_blur", "inputs": ["in"]})", {"did you mean 'gaussian'"});
  expect_problem(R"({"id": "a", "filter": "box", "inputs": ["in"], "params": {"raduis": 1}})", {"'radius'"});
  expect_problem(R"({"id": "a", "filter": "box", "inputs": ["in"], "params": {"radius": -1}})",
                 {"from 0", "-1"});
  expect_problem(R"({"id": "a", "filter": "box", "inputs": ["in"], "params": {"radius": null}})",
                 {"a number"});
  expect_problem(R"({"id": "a", "filter": "box", "inputs": ["in"], "params": {"border": 1}})", {"mirror"});
}

TEST(Problems, OfKeysThatWouldBeIgnored) {
  expect_problem(R"({"id": "a", "filter": "box", "inputs": ["in"], "radius": 3})", {"move it into"});
  expect_problem(R"({"id": "a", "filter": "box", "inputs": ["in"], "parameters": {"radius": 3}})",
                 {"'params'"});
}

TEST(Problems, OfWires) {
  expect_problem(R"({"id": "a", "filter": "mix", "inputs": ["in"]})", {"input 2 is missing"});
  expect_problem(R"({"id": "a", "filter": "mix", "inputs": [null, "in"]})", {"input 1 is missing"});
  expect_problem(R"({"id": "a", "filter": "box", "inputs": ["in", "in"]})", {"takes 1 input, not 2"});
  expect_problem(R"({"id": "a", "filter": "box", "inputs": ["inn"]})", {"'inn'", "did you mean 'in'"});
  expect_problem(R"({"id": "a", "filter": "box", "inputs": ["a"]})", {"cycle (a -> a)"});
  expect_problem(
      R"({"id": "a", "filter": "mix", "inputs": ["in", "c"]}, {"id": "b", "filter": "box", "inputs": ["a"]},
                    {"id": "c", "filter": "box", "inputs": ["b"]})",
      {"cycle (a -> b -> c -> a)"});
}

TEST(Problems, OfTheWholeGraph) {
  EXPECT_TRUE(mentions(find_problems({}).at(0).message, {"no output"}));
  const Graph twins = graph_with(R"({"id": "a", "filter": "input"}, {"id": "a", "filter": "input"})");
  EXPECT_TRUE(mentions(error_of([&] { order_of(twins); }), {"'a'", "same id"}));
}

TEST(Order, HasEachNodeOnceAfterItsInputs) {
  const Graph diamond = graph_with(
      R"({"id": "a", "filter": "mix", "inputs": ["b", "in"]}, {"id": "b", "filter": "box", "inputs": ["in"]})");
  EXPECT_EQ(order_of(diamond), (Ids{"in", "b", "a", "out"}));
  EXPECT_TRUE(would_make_cycle(diamond, "a", "b"));
  EXPECT_TRUE(would_make_cycle(diamond, "a", "a"));
  EXPECT_FALSE(would_make_cycle(diamond, "in", "a"));
}

TEST(Order, LeavesOutWhatNoResultNeeds) {
  const Graph graph = graph_with(
      R"({"id": "a", "filter": "mix", "inputs": ["in", "loose"], "bypass": true}, {"id": "loose", "filter": "box"})");
  EXPECT_EQ(order_of(graph), (Ids{"in", "a", "out"}));
  EXPECT_EQ(find_problems(graph).at(0).node, "loose");
}

TEST(Order, HandlesAGraphTooDeepForRecursion) {
  constexpr int length = 100000;
  Graph graph = parse_chain("invert");
  Node output = graph.nodes.back();
  graph.nodes.pop_back();
  for (int i = 2; i <= length; ++i) {
    Node next = graph.nodes.back();
    next.inputs = {std::exchange(next.id, "invert" + std::to_string(i))};
    graph.nodes.push_back(std::move(next));
  }
  output.inputs = {graph.nodes.back().id};
  graph.nodes.push_back(output);
  std::ranges::reverse(graph.nodes);
  EXPECT_EQ(order_of(graph).size(), length + 2);
  EXPECT_TRUE(would_make_cycle(graph, "output", "input"));
  graph.find("invert")->inputs = {"invert100000"};
  EXPECT_TRUE(mentions(find_problems(graph).at(0).message, {"cycle", "..."}));
}

// Each node's size is named after the last filter that may have changed it.
bool joins_only_equal_sizes(const Graph& graph) {
  std::map<std::string, std::string> size_of;
  for (const Node* node : evaluation_order(graph, graph.ids_of(output_filter))) {
    std::set<std::string> sizes;
    for (const auto& input : node->inputs) sizes.insert(size_of.at(input.value_or("")));
    if (sizes.size() > 1) return false;
    if (find_filter(node->filter)->resizes) sizes = {node->id};
    size_of[node->id] = sizes.empty() ? "" : *sizes.begin();
  }
  return true;
}

TEST(RandomGraph, IsValidAndAllOfItReachesAnOutput) {
  for (uint32_t seed = 0; seed < 500; ++seed) {
    const int filters = 1 + static_cast<int>(seed % 25);
    const Graph graph = random_graph(seed, filters);
    SCOPED_TRACE(format_graph(graph));
    ASSERT_TRUE(find_problems(graph).empty());
    const size_t ends = graph.ids_of(input_filter).size() + graph.ids_of(output_filter).size();
    ASSERT_EQ(graph.nodes.size(), filters + ends);
    ASSERT_EQ(order_of(graph).size(), graph.nodes.size());
    ASSERT_TRUE(joins_only_equal_sizes(graph));
    ASSERT_EQ(random_graph(seed, filters), graph);
  }
}

TEST(RandomGraph, CoversTheCatalogAndEveryBorder) {
  std::set<std::string> filters;
  std::set<ParamValue> borders;
  std::set<std::pair<size_t, size_t>> ends;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    const Graph graph = random_graph(seed, 8);
    ends.emplace(graph.ids_of(input_filter).size(), graph.ids_of(output_filter).size());
    for (const Node& node : graph.nodes) {
      filters.insert(node.filter);
      if (const auto border = node.params.find(border_param); border != node.params.end())
        borders.insert(border->second);
    }
  }
  for (const FilterSpec& filter : catalog()) {
    EXPECT_TRUE(filters.contains(filter.name) || filter.category == "source") << filter.name;
  }
  EXPECT_EQ(borders.size(), 4);
  EXPECT_EQ(ends.size(), 4);  // One or two inputs, with one or two outputs.
}

}  // namespace
}  // namespace fuselab::testing
