// Graph files, chains and settings, as people type them.
#include <gtest/gtest.h>

#include <locale>

#include "graph/chain.hpp"
#include "graph/graph_json.hpp"
#include "graph/random_graph.hpp"
#include "graph/validate.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace fuselab::testing {
namespace {

constexpr std::string_view plain_file = R"({"version": 1, "nodes": [
  {"id": "out", "filter": "output", "inputs": ["söft"]},
  {"id": "söft", "filter": "gaussian", "inputs": ["1"], "params": {"sigma": 2.5, "border": "wrap"}},
  {"id": "1", "filter": "input"}]})";

std::string file_error(std::string_view json) {
  return error_of([&] { parse_graph(json); });
}
std::string chain_error(std::string_view chain) {
  return error_of([&] { parse_chain(chain); });
}

TEST(GraphFile, GivesNodesWiresAndValues) {
  const Graph graph = parse_graph(plain_file);
  ASSERT_EQ(graph.nodes.size(), 3);
  const Node& soft = *graph.find("söft");
  EXPECT_EQ(soft.inputs, std::vector<std::optional<std::string>>{"1"});
  EXPECT_EQ(soft.params.at("sigma"), ParamValue(2.5));
  EXPECT_EQ(param_value(soft, *find_filter("gaussian")->find_param("radius")), ParamValue(0.0));
  EXPECT_TRUE(find_problems(graph).empty());
}

TEST(GraphFile, IsReadAsPeopleSaveIt) {
  const std::string loose =
      "\xEF\xBB\xBF// A \"comment\", with [brackets\r\n{\"Version\": \"1\", \"Nodes\": [\r\n"
      R"({"ID": "out", "filter": "Output", "inputs": "söft", "params": null, "bypass": "False"}, /* , */
         {"id": "söft", "filter": " Gaussian", "inputs": [1,], "params": {"Sigma": "2.5", "border": "WRAP",},},
         {"id": 1, "filter": "input"}, # the photo
      ],})";
  EXPECT_EQ(parse_graph(loose), parse_graph(plain_file));
}

TEST(GraphFile, MayHaveLooseNumbersAndPythonsWords) {
  const Graph graph = parse_graph("{\"nodes\":\u00A0[], \"mine\": [.5, -.5, +1, 2., 1E2, True, None]}");
  EXPECT_EQ(graph.extra.at("mine"), "[0.5,-0.5,1,2,100.0,true,null]");
  EXPECT_TRUE(mentions(file_error("{\"a\": .5, \"b\": .5 \"c\"}"), {"line 1, column 21"}));
  EXPECT_TRUE(mentions(file_error("{\"sigma\": 2,5}"), {"column 12", "with a point"}));
  EXPECT_TRUE(mentions(file_error("{\"sigma\":\n1e999}"), {"line 2, column 1", "too large"}));
  EXPECT_TRUE(mentions(file_error("[1/**/2]"), {"column 7"}));
}

std::string repeated(std::string_view part, int times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

TEST(Limits, LieAboveRealUse) {
  EXPECT_EQ(parse_chain(repeated("invert|", 9997) + "invert").nodes.size(), 10000);
  EXPECT_EQ(parse_graph(format_graph(parse_chain(repeated("gaussian|", 997) + "invert"))).nodes.size(), 1000);
}

TEST(Limits, AreNamedInTheirRefusals) {
  EXPECT_TRUE(mentions(chain_error(repeated("invert|", 9998) + "invert"), {"10000 nodes"}));
  EXPECT_TRUE(mentions(chain_error(std::string(2 << 20, ' ')), {"1 MiB"}));
  EXPECT_TRUE(
      mentions(file_error("{\"nodes\": [" + repeated("{},", 10001) + "]}"), {"10001 nodes", "limit"}));
  EXPECT_TRUE(mentions(file_error("[" + repeated(",", 1000000)), {"1000000 values"}));
  std::string keys;
  for (int i = 0; i <= 1000; ++i) keys += '"' + std::to_string(i) + "\": 0,";
  EXPECT_TRUE(mentions(file_error("{" + keys + "}"), {"1000 keys"}));
  EXPECT_TRUE(mentions(error_of([] { load_graph("/dev/zero"); }), {"/dev/zero", "16 MiB"}));
}

TEST(GraphFile, IsReadAsUtf16) {
  const std::u16string text = u"\uFEFF{\"nodes\": [{\"id\": \"é照😀\", \"filter\": \"input\"}]}";
  std::string bytes(reinterpret_cast<const char*>(text.data()), 2 * text.size());
  EXPECT_EQ(parse_graph(bytes).nodes.at(0).id, "é照😀");
  for (size_t i = 0; i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  EXPECT_EQ(parse_graph(bytes).nodes.at(0).id, "é照😀");
}

TEST(GraphFile, MistakesHaveALineAndAColumn) {
  EXPECT_TRUE(mentions(file_error("{\n/* é\n*/ \"nodes\": [é]}"), {"line 3, column 14"}));
  EXPECT_TRUE(mentions(file_error("{'nodes': []}"), {"line 1, column 2", "double quotes"}));
  EXPECT_TRUE(mentions(file_error("{\"nodes\": [],\n \"nodes\": []}"), {"line 2, column 2", "twice"}));
  EXPECT_TRUE(mentions(file_error("{\"nodes\": [] /* "), {"column 14", "never closed"}));
  EXPECT_TRUE(mentions(file_error(std::string(100000, '[')), {"column 101", "nest"}));
  EXPECT_TRUE(mentions(file_error(" \n"), {"empty"}));
}

TEST(GraphFile, WhatIsNoGraphIsRefused) {
  EXPECT_TRUE(mentions(file_error("[]"), {"no graph"}));
  EXPECT_TRUE(mentions(file_error(R"({"version": 2, "stages": []})"), {"version 2", "newer"}));
  EXPECT_TRUE(mentions(file_error(R"({"nodes": [{"filter": "box"}]})"), {"node number 1", "'id'"}));
  EXPECT_TRUE(
      mentions(file_error(R"({"nodes": [{"id": "a", "filter": "box", "params": [1]}]})"), {"'a'", "params"}));
  EXPECT_TRUE(mentions(file_error(R"({"nodes": [], "space": "lab"})"), {"space", "lab"}));
}

TEST(GraphFile, KeepsWhatItDoesNotKnow) {
  const Graph graph = parse_graph(R"({"space": "linear", "view": {"zoom": [1, 2.5]}, "nodes": [
    {"id": "*/ #error %s%n \"a##b\" // \\", "filter": "future", "inputs": [null, "x"], "params": {"Depth": "3"},
     "bypass": true, "position": [1.5, -2], "note": "a\nb", "remark": "keep, ] me"}]})");
  EXPECT_EQ(graph.nodes.at(0).id, R"(*/ #error %s%n "a##b" // \)");
  EXPECT_EQ(graph.nodes.at(0).extra.at("remark"), R"("keep, ] me")");
  EXPECT_EQ(graph.nodes.at(0).note, "a\nb");
  EXPECT_EQ(graph.extra.at("view"), R"({"zoom":[1,2.5]})");
  EXPECT_EQ(parse_graph(format_graph(graph)), graph);
}

TEST(GraphFile, WritesEveryParameterWhateverTheLocale) {
  struct DecimalComma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const std::locale usual = std::locale::global(std::locale(std::locale(), new DecimalComma));
  const std::string text = format_graph(parse_chain("gaussian 0.75"));
  std::locale::global(usual);
  EXPECT_TRUE(mentions(
      text, {R"("params": {"sigma": 0.75, "radius": 0, "method": "separable", "border": "clamp"})"}));
}

TEST(GraphFile, ImagePathsMoveWithTheFile) {
  const ScratchFolder folder;
  Graph graph = parse_chain("invert");
  graph.nodes[0].path = folder / "old/photos/a.png";
  std::filesystem::create_directory(folder / "old");
  save_graph(graph, folder / "old/graph.json");
  std::filesystem::rename(folder / "old", folder / "new");
  EXPECT_EQ(load_graph(folder / "new/graph.json").nodes[0].path, folder / "new/photos/a.png");
  EXPECT_TRUE(
      mentions(error_of([&] { load_graph(folder.with_file("bad.json", "{")); }), {"bad.json", "line 1"}));
}

TEST(Chain, NumbersRepeatedFiltersAndWiresThemInARow) {
  const Graph graph = parse_chain("gaussian sigma=2 border=wrap | gamma 0.8 | gaussian");
  const std::vector<std::string> ids{"input", "gaussian", "gamma", "gaussian2", "output"};
  ASSERT_EQ(graph.nodes.size(), ids.size());
  for (size_t i = 1; i < ids.size(); ++i) {
    EXPECT_EQ(graph.nodes[i].id, ids[i]);
    EXPECT_EQ(graph.nodes[i].inputs.at(0), ids[i - 1]);
  }
  EXPECT_EQ(graph.find("gamma")->params.at("gamma"), ParamValue(0.8));
  EXPECT_EQ(graph.find("gaussian")->params.at("border"), ParamValue("wrap"));
  EXPECT_EQ(graph.unused_id("gaussian"), "gaussian3");
  EXPECT_EQ(parse_chain(" ").nodes.size(), 2);
}

TEST(Chain, IsReadAsPeopleTypeIt) {
  EXPECT_EQ(parse_chain("\uFEFFbox 2 \\\n| invert\r\n"), parse_chain("box 2 | invert"));
  EXPECT_EQ(parse_chain(" Input|Bilateral\u00A0Sigma-Space = +2, border='Wrap'\r\n| gamma .8 | output "),
            parse_chain("bilateral sigma_space=2 border=wrap | gamma 0.8"));
}

TEST(Chain, MistakesHaveAColumnAndARemedy) {
  EXPECT_TRUE(mentions(chain_error("invert | gausian"), {"column 10", "did you mean 'gaussian'"}));
  EXPECT_TRUE(mentions(chain_error("gaussian sgima=2"), {"column 10", "did you mean 'sigma'"}));
  EXPECT_TRUE(mentions(chain_error("gaussian border=warp"), {"did you mean 'wrap'"}));
  EXPECT_TRUE(mentions(chain_error("gamma 0,8"), {"column 7", "with a point"}));
  EXPECT_TRUE(mentions(chain_error("gamma -1"), {"'gamma'", "must be from"}));
  EXPECT_TRUE(mentions(chain_error("box 1.5"), {"whole number"}));
  EXPECT_TRUE(mentions(chain_error("gaussian 2 3"), {"column 12", "twice"}));
  EXPECT_TRUE(mentions(chain_error("gaussian sigma 3"), {"sigma=VALUE"}));
  EXPECT_TRUE(mentions(chain_error("gaussian 2 invert"), {"'|'"}));
  EXPECT_TRUE(mentions(chain_error("invert 1"), {"no parameters"}));
  EXPECT_TRUE(mentions(chain_error("invert |"), {"column 9", "expected a filter"}));
  EXPECT_TRUE(mentions(chain_error("mix"), {"2 inputs", "graph file"}));
}

TEST(Setting, FindsItsNodeWhateverTheIdHolds) {
  Graph graph = parse_chain("gaussian");
  graph.nodes[1].id = "a.b=c";
  apply_setting(graph, "a.b=c.sigma=1.5");
  EXPECT_EQ(graph.nodes[1].params.at("sigma"), ParamValue(1.5));
}

TEST(Setting, AMistakeChangesNothing) {
  const Graph original = parse_chain("gaussian");
  Graph graph = original;
  const auto error = [&](std::string_view setting) {
    return error_of([&] { apply_setting(graph, setting); });
  };
  EXPECT_TRUE(mentions(error("sigma=2"), {"NODE.PARAM=VALUE"}));
  EXPECT_TRUE(mentions(error("gauss.sigma=2"), {"did you mean 'gaussian'"}));
  EXPECT_TRUE(mentions(error("gaussian.sigma=-2"), {"must be from"}));
  EXPECT_EQ(graph, original);
}

// Changes, drops or repeats a few bytes.
std::string damaged(std::string text, Dice& dice) {
  constexpr std::string_view symbols = "{}[]\",:|=.-e0 /*\\\n\xFF";
  for (int edits = dice.integer(1, 3); edits > 0; --edits) {
    const size_t at = dice.integer(0, static_cast<int>(text.size()) - 1);
    const size_t dropped = dice.integer(0, 2);
    const size_t added = dice.integer(0, 2);
    text.replace(at, dropped, added, dice.pick(symbols));
  }
  return text;
}

TEST(Syntax, DamagedTextIsRefusedOrGivesAGraphThatSaves) {
  Dice dice(1);
  int refused = 0;
  constexpr int rounds = 2000;
  for (int round = 0; round < rounds; ++round) {
    Graph graph;
    try {
      graph = round % 2 == 0 ? parse_graph(damaged(format_graph(random_graph(round, 3)), dice))
                             : parse_chain(damaged("gaussian sigma=2.5 border='wrap' | gamma 0.8", dice));
    } catch (const Error&) {
      ++refused;
      continue;
    }
    const Graph reopened = parse_graph(format_graph(graph));
    EXPECT_EQ(format_graph(reopened), format_graph(graph));
    EXPECT_EQ(find_problems(reopened).size(), find_problems(graph).size());
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

}  // namespace
}  // namespace fuselab::testing
