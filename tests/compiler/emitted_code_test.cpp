// Runs generated CUDA on the host, and compares it with the CPU back end to the bit.
#include <gtest/gtest.h>

#include <deque>
#include <set>

#include "cases.hpp"
#include "compiler/generic_plan.hpp"
#include "core/error.hpp"
#include "engine/verify/verify_cases.hpp"
#include "engine/verify/verify_compare.hpp"
#include "graph/random_graph.hpp"
#include "host_runner.hpp"

namespace fuselab::testing {
namespace {

// Arbitrary tilings take paths that the best one seldom does, and eagerness fuses all that can be fused.
Plan eager_plan(const Pipeline& pipeline, uint32_t variation) {
  return make_plan(pipeline, laptop_profile(), {{Mode::fused, {}, 100}, nullptr, variation});
}

void expect_same_as_cpu(const Job& job, const Pipeline& pipeline, const Plan& plan) {
  const std::vector<Image> expected = widest_backend().run(job, Mode::staged, {}).outputs;
  const std::vector<Image> actual = run_on_host({pipeline, plan, job.inputs});
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    const Difference found = difference(actual[i], expected[i]);
    EXPECT_EQ(found.differing_pixels, 0) << "output " << i << " is off by " << found.max_abs;
  }
}

class EmittedCode : public ::testing::TestWithParam<Case> {
 protected:
  void SetUp() override {
    if (!host_has_fma()) GTEST_SKIP() << "this processor cannot round as the GPU does";
  }
};

TEST_P(EmittedCode, MatchesTheCpu) {
  const Job job = GetParam().job();
  const Pipeline& pipeline = *job.pipeline;
  expect_same_as_cpu(job, pipeline, make_plan(pipeline, h100_profile(), {}));
  expect_same_as_cpu(job, pipeline, eager_plan(pipeline, 1));
}

INSTANTIATE_TEST_SUITE_P(Cases, EmittedCode, ::testing::ValuesIn(emitter_cases()),
                         ::testing::PrintToStringParamName());

TEST_F(EmittedCode, StagedAndGenericKernelsMatchTheCpu) {
  const Job job = Case{"",
                       "gaussian 1 border=wrap | resize 1.3 | median border=mirror | gamma 2",
                       {{21, 18}, Layout::grey_alpha}}
                      .job();
  expect_same_as_cpu(job, *job.pipeline, make_plan(*job.pipeline, h100_profile(), {{Mode::staged, {}}}));
  const Pipeline unpacked = with_unpacked_inputs(*job.pipeline);
  expect_same_as_cpu(job, unpacked, make_generic_plan(unpacked));
}

// FUSELAB_RANDOM_GRAPHS asks for a longer run.
TEST_F(EmittedCode, RandomGraphsMatchTheCpu) {
  const char* asked = std::getenv("FUSELAB_RANDOM_GRAPHS");
  for (int seed = 1; seed <= (asked != nullptr ? std::stoi(asked) : 4); ++seed) {
    SCOPED_TRACE(seed);
    const Graph graph = random_graph(seed, 6);
    const std::vector inputs(graph.ids_of(input_filter).size(),
                             noise_image({{37 + seed % 9, 29}, layouts[seed % 3]}));
    const Job job = make_job(graph, inputs);
    expect_same_as_cpu(job, *job.pipeline, eager_plan(*job.pipeline, seed));
  }
}

// The device functions that a pipeline's passes launch, without their template arguments.
std::set<std::string> pass_functions(const Pipeline& pipeline) {
  std::set<std::string> names;
  for (const Stage& stage : pipeline.stages) {
    for (const std::string& source : stage.pass_sources) {
      const size_t start = source.find('&');
      names.insert(source.substr(start, source.find_first_of("<)", start) - start));
    }
  }
  return names;
}

// `verify` gives RANSAC noise, in which there is nothing to find.
TEST_F(EmittedCode, RansacFindsWhatTheCpuFinds) {
  const Job job = make_job(
      parse_chain("shapes parallel width=160 height=120 points=500 | ransac parallel iterations=500"), {});
  const RunResult expected = widest_backend().run(job, Mode::fused, {});
  ASSERT_GT(std::get<double>(expected.report.values.at("ransac").front().value), 0);
  const Plan plan = make_plan(*job.pipeline, h100_profile(), {});
  const std::vector<Image> actual =
      run_on_host({.pipeline = *job.pipeline, .plan = plan, .inputs = job.inputs, .pass_kernels = true});
  EXPECT_EQ(difference(actual.front(), expected.outputs.front()).differing_pixels, 0);
}

// Takes enough of `verify`'s cases to run every pass's kernels once. With FUSELAB_FILTER it takes all of
// those filters' cases, passes or not.
TEST_F(EmittedCode, PassesMatchTheCpu) {
  const std::vector<VerifyCase> cases = filter_cases(1);
  const bool takes_all = std::getenv("FUSELAB_FILTER") != nullptr;
  std::set<std::string> covered;
  std::vector<std::pair<const VerifyCase*, Job>> jobs;
  std::deque<Plan> plans;
  std::vector<HostRun> runs;
  for (const VerifyCase& test : cases) {
    if (!is_asked_for(test.filter->name)) continue;
    const Job job = make_job(test.graph, test.inputs);
    const size_t known = covered.size();
    covered.merge(pass_functions(*job.pipeline));
    if (!takes_all && covered.size() == known) continue;
    jobs.emplace_back(&test, job);
    plans.push_back(make_plan(*job.pipeline, h100_profile(), {}));
    runs.push_back(
        {.pipeline = *job.pipeline, .plan = plans.back(), .inputs = job.inputs, .pass_kernels = true});
  }
  ASSERT_FALSE(runs.empty());
  const auto outputs = run_all_on_host(runs);
  for (size_t i = 0; i < jobs.size(); ++i) {
    const auto& [test, job] = jobs[i];
    try {
      require_close(outputs[i].front(), first_output(job), *test->filter);
    } catch (const Error& error) {
      ADD_FAILURE() << test->name << " on " << describe(job.pipeline->outputs.front().info) << ": "
                    << error.what() << '\n'
                    << format_graph(test->graph);
    }
  }
}

TEST_F(EmittedCode, DrawsTheSamePixelsAsTheCpu) {
  const SharedImage input = noise_image({{39, 21}, Layout::grey_alpha});
  const Job job{std::make_shared<const Pipeline>(
                    lower_for_screen(parse_chain("sobel | gamma 0.5"), {&input->info(), 1}, "output")),
                {input}};
  Image expected({input->size(), Layout::rgba});
  widest_backend().draw(job, Mode::fused, {.pixels = expected.row<uint8_t>(0)}, {}, {});

  const Plan plan = make_plan(*job.pipeline, h100_profile(), {});
  EXPECT_TRUE(difference(run_on_host({*job.pipeline, plan, job.inputs, true})[0], expected).identical());
  expect_same_as_cpu(job, *job.pipeline, plan);
}

TEST_F(EmittedCode, TheShimNoticesAMissingBarrier) {
  const Job job = Case{"", "sobel | sobel", {{200, 100}, Layout::grey}}.job();
  const Plan plan = eager_plan(*job.pipeline, 0);
  const auto drop_barrier = [](std::string& source) { source.insert(source.rfind("__syncthreads"), "// "); };
  EXPECT_FALSE(
      difference(run_on_host({*job.pipeline, plan, job.inputs, false, drop_barrier})[0], first_output(job))
          .identical());
}

}  // namespace
}  // namespace fuselab::testing
