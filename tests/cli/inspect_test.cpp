// explain --inspect and bench --race, with no GPU.
#include "run_cli.hpp"

namespace fuselab::testing {
namespace {

Json race_of(const std::string& chain, const std::string& choice) {
  return json_of({"bench", "--chain", chain, "--size", "32x24", "--race", choice});
}

TEST(Inspect, KeepsExplainsKeysAndGivesEachNumberItsBasis) {
  const Arguments plain{"explain", "--chain", "invert", "--size", "640x480", "--card", "t4", "--source"};
  Arguments inspected = plain;
  inspected.emplace_back("--inspect");
  const Json report = json_of(inspected), kernel = report.at("kernels").at(0),
             before = json_of(plain).at("kernels").at(0);
  for (const auto& [key, value] : before.items()) EXPECT_EQ(kernel.at(key), value) << key;
  EXPECT_EQ(report.at("device"), "Tesla T4");
  EXPECT_FALSE(report.contains("timeline"));
  EXPECT_EQ(kernel.at("facts").at("bytes_per_pixel"), Json({{"value", 8}, {"basis", "derived"}}));
  EXPECT_EQ(kernel.at("functions").at(0).at("facts").at("threads").at("value"), kernel.at("threads"));
  EXPECT_TRUE(kernel.at("headers").contains("filters/invert.hpp"));
  EXPECT_TRUE(mentions(output_of(inspected), {"Shared memory", "derived", "struct Invert"}));
  expect_refusal({"explain", "--chain", "invert", "--card", "voodoo"}, 2, {"voodoo", "rtx4090"});
}

TEST(Race, TimesEveryOptionOfAFiltersChoice) {
  const Json race = race_of("bilateral 2", "Bilateral.Method");
  EXPECT_EQ(race.at("race"), "bilateral.method");
  EXPECT_EQ(race.at("basis"), "measured");
  const Json& results = race.at("results");
  ASSERT_GE(results.size(), 2);
  const auto best =
      std::ranges::min_element(results, {}, [](const Json& result) { return result.at("us").get<double>(); });
  EXPECT_GT(best->at("us"), 0);
  EXPECT_EQ(race.at("best"), best->at("name"));
}

TEST(Race, AnImpossibleOptionHasAReasonAndNoTime) {
  const Json results = race_of("invert | flip", "invert.plan.cut").at("results");
  EXPECT_EQ(results.at(1).at("kernels"), 2);
  EXPECT_EQ(results.at(2).at("name"), "forbid");
  EXPECT_TRUE(results.at(2).at("us").is_null());
  EXPECT_TRUE(mentions(results.at(2).at("reason").get<std::string>(), {"invert"}));
}

TEST(Race, SaysWhatItRacedAndOnWhat) {
  EXPECT_EQ(race_of("invert | gamma 2", "plan.intermediates").at("results").at(0).at("mode"), "staged");
  const Json blocks = race_of("invert", "invert.plan.block");
  EXPECT_EQ(blocks.at("basis"), "derived");
  EXPECT_TRUE(mentions(blocks.at("device").get<std::string>(), {"H100"}));
}

TEST(Race, RefusesWhatIsNoChoice) {
  expect_refusal({"bench", "--chain", "gaussian", "--race", "gaussian.sigma"}, 1,
                 {"gaussian.sigma", "gaussian.border", "gaussian.plan.memory"});
  expect_refusal({"bench", "--chain", "gaussian", "--race", "gausian.border"}, 1,
                 {"did you mean 'gaussian.border'"});
  expect_refusal({"bench", "--race", "plan.tuning"}, 2, {"one workload"});
}

}  // namespace
}  // namespace fuselab::testing
