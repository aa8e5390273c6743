// Plan choices in graph files and settings.
#include "graph/plan_choices.hpp"

#include <gtest/gtest.h>

#include "graph/chain.hpp"
#include "graph/graph_json.hpp"
#include "graph/validate.hpp"
#include "support/errors.hpp"

namespace fuselab {
namespace {

using testing::error_of;
using testing::mentions;

TEST(PlanChoices, AreSetSavedAndReadBack) {
  Graph graph = parse_chain("gaussian | gamma 2");
  const std::string plain = format_graph(graph);
  for (const char* setting : {"gaussian.plan.memory=Texture-Array", "gaussian.Plan.pixels=4",
                              "plan.intermediates=8-bit", "plan.tuning=off"}) {
    apply_setting(graph, setting);
  }
  const Graph read = parse_graph(format_graph(graph));
  EXPECT_EQ(read.find("gaussian")->plan, (PlanChoices{{"memory", "texture_array"}, {"pixels", "4"}}));
  EXPECT_EQ(read.plan, (PlanChoices{{"intermediates", "8bit"}, {"tuning", "off"}}));
  EXPECT_EQ(plan_choice(read.find("gaussian")->plan, "block"), "auto");
  EXPECT_TRUE(find_problems(read).empty());

  for (const char* setting : {"gaussian.plan.memory=auto", "gaussian.plan.pixels=auto",
                              "plan.intermediates=float32", "plan.tuning=on"}) {
    apply_setting(graph, setting);
  }
  EXPECT_EQ(format_graph(graph), plain);
}

TEST(PlanChoices, MayBeNumbersAndFlagsInAFile) {
  const Graph graph = parse_graph(
      R"({"plan": {"tuning": false}, "nodes": [{"id": "a", "filter": "sobel", "plan": {"Pixels": 8}}]})");
  EXPECT_EQ(plan_choice(graph.plan, "tuning"), "off");
  EXPECT_EQ(plan_choice(graph.nodes.front().plan, "pixels"), "8");
}

TEST(PlanChoices, MistakesAreNamed) {
  Graph graph = parse_chain("gaussian");
  const Graph before = graph;
  for (const auto& [setting, words] : {std::pair{"gaussian.plan.memory=shard", "did you mean 'shared'"},
                                       {"gaussian.plan.blocks=8x8", "did you mean 'block'"},
                                       {"gausian.plan.cut=force", "did you mean 'gaussian'"},
                                       {"gaussian.plan.tuning=on", "of the whole graph"},
                                       {"plan.cut=force", "of a node"}}) {
    EXPECT_TRUE(mentions(error_of([&, text = setting] { apply_setting(graph, text); }), {words}));
  }
  EXPECT_EQ(graph, before);
  EXPECT_TRUE(mentions(error_of([] { parse_graph(R"({"plan": "off", "nodes": []})"); }),
                       {"'plan' must be an object"}));

  graph.find("gaussian")->plan["pixels"] = 3.0;
  graph.plan["tunning"] = "off";
  const std::vector<Problem> problems = find_problems(parse_graph(format_graph(graph)));
  ASSERT_EQ(problems.size(), 2);
  EXPECT_NE(problems[0].message.find("did you mean 'tuning'"), std::string::npos);
  EXPECT_EQ(problems[1].node, "gaussian");
}

TEST(PlanChoices, ANodeCalledPlanKeepsItsParameters) {
  Graph graph = parse_chain("gaussian");
  graph.find("gaussian")->id = "plan";
  for (const char* setting : {"plan.sigma=3", "plan.tuning=off", "plan.plan.cut=force"})
    apply_setting(graph, setting);
  EXPECT_EQ(graph.find("plan")->params.at("sigma"), ParamValue(3.0));
  EXPECT_EQ(plan_choice(graph.plan, "tuning"), "off");
  EXPECT_EQ(plan_choice(graph.find("plan")->plan, "cut"), "force");
}

TEST(PlanChoices, AreOfferedWhereTheyMayApply) {
  const Graph graph = parse_chain("gaussian | gamma 2");
  EXPECT_EQ(plan_choices_for(*graph.find("gaussian")).size(), node_plan_choices().size());
  EXPECT_EQ(plan_choices_for(*graph.find("gamma")).back().name, "registers");
  EXPECT_TRUE(plan_choices_for(*graph.find("input")).empty());
}

}  // namespace
}  // namespace fuselab
