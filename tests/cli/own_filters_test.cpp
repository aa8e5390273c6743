// --filters: headers of the user's own, compiled while the program runs.
#include "cli/run_cli.hpp"
#include "compiler/kernel_headers.hpp"
#include "compiler/lower.hpp"
#include "cuda/trial_compile.hpp"
#include "engine/own_filters/filter_folder.hpp"
#include "graph/chain.hpp"
#include "io/image_file.hpp"
#include "support/files.hpp"

namespace fuselab::testing {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_NE(text.find(from), std::string::npos) << from;
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

// A built-in header under the name my_NAME. All copies have a helper of one name, which must not clash.
std::string copy_of(const std::string& name, const std::string& type) {
  const std::string text(header_text("filters/" + name + ".hpp").value_or(""));
  std::string copy = replaced(replaced(text, type, "My" + type), "namespace kernels {",
                              "namespace kernels {\r\nconstexpr int helper = 1;");
  return copy.insert(copy.find('"' + name + '"') + 1, "my_");
}

// The filter `mine`, with its `members` on line 5 and its `math` on line 7.
std::string mine(const std::string& math, const std::string& members = "") {
  return "#include \"lib/filter.hpp\"\nnamespace kernels {\nstruct Mine {\n"
         "  static constexpr Info info{\"mine\", Category::tone, \"Is mine.\"};\n  " +
         members + "\n  PIXEL_FN auto operator()(const auto& in) const {\n    " + math + "\n  }\n};\n}\n";
}

const std::string with_radius =
    "int radius = 1; static constexpr void describe(auto& param) { "
    "param(&Mine::radius, \"radius\", Range{0, 3}, \"Reach.\"); } "
    "constexpr Stencil access() const { return {radius, radius}; }";

class OwnFilters : public ::testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(filters);
    Image image({{37, 29}, Layout::rgba, Depth::u8});
    for (int y = 0; y < 29; ++y) {
      for (int x = 0; x < 37; ++x) {
        for (int c = 0; c < 4; ++c)
          image.set(x, y, c, static_cast<float>((x * x + 7 * y * y + 50 * c) % 256) / 255);
      }
    }
    save_image(image, folder / "in.png");
  }

  void save(const std::string& name, const std::string& text) const {
    write_file(filters + "/" + name, text);
  }

  [[nodiscard]] Arguments apply(const std::string& chain) const {
    return {"apply", folder / "in.png", "-o", folder / "out.npy", "--chain", chain, "--filters", filters};
  }

  [[nodiscard]] std::string result_of(const std::string& chain, const char* mode = "fused") const {
    Arguments arguments = apply(chain);
    arguments.insert(arguments.end(), {"--mode", mode});
    output_of(arguments);
    return read_file(folder / "out.npy");
  }

  void expect_mistake(const std::string& name, const std::string& text,
                      std::initializer_list<std::string_view> phrases) const {
    save(name, text);
    expect_refusal({"filters", "--filters", filters}, 1, phrases);
    std::filesystem::remove(filters + "/" + name);
  }

  ScratchFolder folder;
  std::string filters = folder / "my \"filters\"; $(here)";
};

TEST_F(OwnFilters, CopiesOfBuiltInFiltersGiveTheirBitsAndFuse) {
  save("my_gamma.hpp", copy_of("gamma", "Gamma"));
  save("my_mix.hpp", copy_of("mix", "Mix"));
  save("my_emboss.hpp", copy_of("emboss", "Emboss"));
  const std::string chain = "my_gamma 0.7 | my_emboss base=image border=mirror | sobel | luma | my_gamma 2";
  const std::string expected = result_of(replaced(chain, "my_", ""));
  EXPECT_TRUE(result_of(chain) == expected);
  EXPECT_TRUE(result_of(chain, "staged") == expected);
  EXPECT_FALSE(result_of(replaced(chain, "0.7", "0.8")) == expected);

  // Two inputs, and a filter that computes alpha.
  const auto mixed_by = [&](const std::string& filter) {
    const std::string graph = folder.with_file("graph.json", R"({"nodes": [{"id": "in", "filter": "input"},
      {"id": "soft", "filter": "box", "inputs": ["in"]}, {"id": "out", "filter": "output", "inputs": ["both"]},
      {"id": "both", "inputs": ["in", "soft"], "params": {"amount": 0.3}, "filter": ")" +
                                                                 filter + "\"}]}");
    output_of({"apply", folder / "in.png", "-o", folder / "out.npy", "--graph", graph, "--filters", filters});
    return read_file(folder / "out.npy");
  };
  EXPECT_TRUE(mixed_by("my_mix") == mixed_by("mix"));

  const Json listed = json_of({"filters", "my_gamma", "--filters", filters}).at("filters").at(0);
  EXPECT_EQ(listed.at("params").at(0).at("max"), 100);
  const Json plan =
      json_of({"explain", "--filters", filters, "--source", "--chain", "my_gamma | my_emboss | gamma"});
  ASSERT_EQ(plan.at("kernels").size(), 1);
  const std::string source = plan.at("kernels").at(0).at("source");
  EXPECT_EQ(user_filters_included_by(source).size(), 2);
  EXPECT_NO_THROW(compile_on_trial(source, {}));
  output_of({"verify", "--filters", filters, "--only", "my_gamma,my_emboss,my_mix"});
}

TEST_F(OwnFilters, AGraphAloneLoadsNothing) {
  save("mine.hpp", mine("return 1.0F - in;"));
  EXPECT_TRUE(result_of("mine") == result_of("invert"));
  save("graph.json", R"({"filters": ".", "nodes": [{"id": "in", "filter": "input"},
    {"id": "a", "filter": "mine", "inputs": ["in"], "path": "mine.hpp"},
    {"id": "out", "filter": "output", "inputs": ["a"]}]})");
  expect_refusal({"explain", "--graph", filters + "/graph.json"}, 1, {"no filter 'mine'", "--filters"});
}

TEST_F(OwnFilters, VersionsAreToldApartAndOldOnesStayUsable) {
  const auto lowered = [&](const char* math) {
    save("mine.hpp", mine(math));
    const FilterFolder loaded(filters);
    const ImageInfo image{{8, 8}};
    return lower(parse_chain("mine"), {&image, 1}, Depth::u8);
  };
  const Pipeline first = lowered("return 1.0F - in;");
  const Pipeline second = lowered("return 0.5F - in;");
  EXPECT_NE(first.shape, second.shape);
  EXPECT_NE(first[1].content, second[1].content);
  EXPECT_TRUE(mentions(std::string(header_text(first[1].type.header).value_or("")), {"1.0F - in"}));
  EXPECT_TRUE(mentions(std::string(header_text(second[1].type.header).value_or("")), {"0.5F - in"}));
  EXPECT_EQ(find_filter("mine"), nullptr);
}

TEST_F(OwnFilters, TheUsualMistakesAreExplainedBeforeCompiling) {
  const std::string good = mine("return in;");
  expect_mistake("other.hpp", good, {"other.hpp:3:", "struct Other"});
  expect_mistake("My Filter.hpp", good, {"My Filter.hpp:", "lower-case"});
  expect_mistake("gamma.hpp", replaced(good, "Mine", "Gamma"), {"gamma.hpp:4:", "built-in"});
  expect_mistake("edge.hpp", replaced(good, "Mine", "Edge"), {"edge.hpp:3:", "'Edge'", "Rename"});
  expect_mistake("mine.hpp", "// <vector>\n#include <cmath>\n" + good, {"mine.hpp:2:", "<cmath>", "GPU"});
  expect_mistake("mine.hpp", mine("return std::max(in, in);"), {"mine.hpp:7:", "standard library"});
  expect_mistake("mine.hpp", mine("return in;", "static constexpr Gather access();"),
                 {"mine.hpp:5:", "not supported"});
  expect_mistake("mine.hpp", std::string(header_text("filters/unsharp.hpp").value_or("")),
                 {"lower()", "not supported"});
  expect_mistake("mine.hpp", mine("return in;", "auto lower (auto& add, auto in) const { return in; }"),
                 {"mine.hpp:5:", "lower()", "not supported"});
  expect_mistake("mine.hpp", mine("using namespace std; return in;"), {"mine.hpp:7:", "standard library"});
  expect_mistake("mine.hpp", "", {"mine.hpp:", "operator() is missing"});
  expect_refusal({"filters", "--filters", folder / "nowhere"}, 1, {"nowhere is no folder"});
}

TEST_F(OwnFilters, MayUseTheWordsStdAndLower) {
  save("mine.hpp", mine("const auto lower = [](const auto& v) { return v; }; return std - lower(in);",
                        "float std = 1; static constexpr void describe(auto& param) { "
                        "param(&Mine::std, \"std\", Range{0, 2}, \"Deviation.\"); }"));
  EXPECT_TRUE(result_of("mine") == result_of("invert"));
}

TEST_F(OwnFilters, CompilersErrorsComeByLine) {
  expect_mistake("mine.hpp", mine("if (in > 0.5F) return in; return in;"), {"mine.hpp:7: error:", "select("});
  expect_mistake("mine.hpp", mine("return in * 0.3;"), {"mine.hpp:7: error:", "return in * 0.3;", "floats"});
  expect_mistake("mine.hpp", replaced(mine("return in;"), "\"mine\"", "\"yours\""),
                 {"mine.hpp:4:", "'yours'"});
}

TEST_F(OwnFilters, ATrialRunFindsStrayReadsAndCrashes) {
  expect_mistake("mine.hpp", mine("return in(1, 0);", with_radius), {"mine.hpp:7:", "in(1, 0)", "radius=0"});
  expect_mistake("mine.hpp", mine("return in(0, 0) * float(2 / radius);", with_radius), {"by zero"});
}

TEST_F(OwnFilters, WhatOnlyNvrtcRefusesComesByLineToo) {
  try {
    compile_on_trial("nonsense", {});
    GTEST_SKIP() << "There is no NVRTC.";
  } catch (const Error&) {
    expect_mistake("mine.hpp", mine("__builtin_cpu_init(); return in;"),
                   {"mine.hpp:7: error:", "__builtin_cpu_init"});
  }
}

TEST_F(OwnFilters, ABrokenHeaderStopsOnlyGraphsThatUseIt) {
  save("mine.hpp", "#include <cmath>\n" + mine("return in;"));
  expect_refusal(apply("mine"), 1, {"mine.hpp:1: error:", "'mine' from --filters did not load"});
  const Outcome outcome = run_cli(apply("invert"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.err, {"mine.hpp:1: error:"}));
}

TEST_F(OwnFilters, WithNoCompilerItSaysWhatToInstall) {
  const char* before = std::getenv("CXX");
  const std::string kept = before != nullptr ? before : "";
  setenv("CXX", (folder / "no-compiler").c_str(), 1);
  expect_mistake("mine.hpp", mine("return in;"), {"no-compiler", "install g++"});
  setenv("CXX", "c++ -no-such-option", 1);
  expect_mistake("mine.hpp", mine("return in;"), {"mine.hpp: error: the compiler failed", "-no-such-option"});
  setenv("CXX", kept.c_str(), 1);
}

TEST_F(OwnFilters, TheExerciseIsWrongUntilItsStepsAreTaken) {
  const std::string exercise = SOURCE_FOLDER "/assets/exercise";
  const auto error_with = [&](const std::string& headers) {
    return json_of({"apply", folder / "in.png", "-o", folder / "out.npy", "--graph", exercise + "/check.json",
                    "--filters", headers})
        .at("values")
        .at("error")
        .at("max")
        .at(0)
        .get<double>();
  };
  output_of({"apply", folder / "in.png", "-o", folder / "in.png", "--in-place", "--chain",
             "expression code=\"a = 1\""});
  EXPECT_GT(error_with(exercise), 0.1);
  std::string answer = read_file(exercise + "/window_mean.hpp");
  answer = replaced(answer, "for_each_step(radius, [&](int dx) { sum = sum + in(dx, 0); });",
                    "for_each_offset(radius, [&](int dx, int dy) { sum = sum + in(dx, dy); });");
  save("window_mean.hpp", replaced(answer, "= 2 * radius + 1;", "= (2 * radius + 1) * (2 * radius + 1);"));
  EXPECT_LT(error_with(filters), 1e-5);
}

}  // namespace
}  // namespace fuselab::testing
