// Ticked parameters, and searches that run beside the user's edits.
#include <gtest/gtest.h>

#include <numeric>
#include <thread>

#include "app/sheets/match_run.hpp"
#include "app/sheets/tuned_params.hpp"
#include "graph/chain.hpp"
#include "support/errors.hpp"

namespace fuselab {
namespace {

using Status = MatchRun::Status;

class Matching : public ::testing::Test {
 protected:
  Matching() {
    lab.open(parse_chain("gamma 3 | contrast"));
    const auto image = std::make_shared<Image>(ImageInfo{{256, 1}, Layout::grey});
    std::iota(image->row<uint8_t>(0), image->row<uint8_t>(0) + 256, 0);
    order = {{{}, without_layout(lab.graph()), {image}, "gamma"}, {{"gamma", "gamma"}}};
    order.reference = image;
  }

  void update_until(bool hand_is_busy, const std::function<bool()>& holds) {
    for (int i = 0; i < 60'000 && !holds(); ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      run.update(hand_is_busy);
    }
  }
  void finish() {
    update_until(false, [&] { return run.status() != Status::searching; });
  }
  ParamValue& value(const char* node, const char* param) { return lab.graph().find(node)->params[param]; }
  double gamma() { return std::get<double>(value("gamma", "gamma")); }

  Lab lab{BackendChoice::cpu, {}, [] {}};
  MatchRun run{lab};
  MatchOrder order;
};

TEST_F(Matching, IsOneStepOfUndoAndKeepsOtherEdits) {
  run.start(order);
  value("contrast", "amount") = 2.0;
  finish();
  EXPECT_NEAR(gamma(), 1, 0.01);
  lab.document.undo();
  EXPECT_EQ(gamma(), 3);
  EXPECT_EQ(value("contrast", "amount"), ParamValue(2.0));
}

TEST_F(Matching, OnlyOffersItsResultAfterAnEditOfItsParameter) {
  run.start(order);
  value("gamma", "gamma") = 2.0;
  finish();
  EXPECT_EQ(run.status(), Status::offered);
  EXPECT_EQ(gamma(), 2);
  run.adopt();
  EXPECT_NEAR(gamma(), 1, 0.01);
}

TEST_F(Matching, ChangesNothingWhenCancelledOrWhenAnotherGraphOpens) {
  run.start(order);
  update_until(true, [&] { return !run.progress().scores.empty(); });
  run.cancel();
  run.update(false);
  EXPECT_EQ(run.status(), Status::offered);
  EXPECT_FALSE(lab.document.has_unsaved_work());

  run.start(order);
  lab.open(parse_chain("gamma 3"));
  finish();
  EXPECT_EQ(run.status(), Status::idle);
  EXPECT_EQ(gamma(), 3);
}

TEST_F(Matching, SaysWhyItFailed) {
  order.varied[0].range = {2, 1};
  run.start(order);
  finish();
  EXPECT_TRUE(testing::mentions(run.reason(), {"gamma.gamma", "lower number"}));
}

TEST_F(Matching, GivesWayToOtherStudies) {
  // Run to its end, this search would take many turns.
  lab.open(parse_chain("gamma 3 | bilateral"));
  const auto image = std::make_shared<Image>(ImageInfo{{1024, 1024}, Layout::grey});
  std::fill_n(image->data(), image->info().bytes(), std::byte{100});
  order.judged = {{}, without_layout(lab.graph()), {image}, "bilateral"};
  order.varied = {{"gamma", "gamma"}, {"bilateral", "sigma_range"}, {"bilateral", "sigma_space"}};
  order.reference = image;
  run.start(order);
  Study<int, int> other(lab.session, Pace::at_rest, [](int question, const auto&) { return question; });
  other.ask(1);
  update_until(false, [&] { return !other.is_working(); });
  run.update(false);
  EXPECT_FALSE(other.is_working());
  EXPECT_EQ(run.status(), Status::searching);
}

TEST_F(Matching, AppliesTheLevelsOfAnInputThatIsItsReference) {
  order.reference_levels = order.judged.graph.find("input")->params = {{"white", 0.7}};
  run.start(order);
  finish();
  EXPECT_NEAR(gamma(), 1, 0.02);
}

TEST(Ticks, FollowTheGraphAndAreSavedWithTheGrid) {
  Graph graph = parse_chain("bilateral | median");
  ViewState view;
  start_tuning(view, *graph.find("bilateral"));
  ASSERT_EQ(view.varied.size(), 2);
  EXPECT_EQ(view.varied[1].name(), "bilateral.sigma_range");
  EXPECT_EQ(judged_node(graph, view.varied, "output"), "output");
  EXPECT_EQ(judged_node(graph, view.varied, "input"), "bilateral");

  view.grid = {{{ViewSource::Kind::node, "bilateral"}, "method", "exact"}, {{ViewSource::Kind::reference}}};
  EXPECT_EQ(parse_view(format_view(view)), view);
  rename_in_view(view, "bilateral", "soft");
  EXPECT_EQ(view.grid[0].source.name, "soft");
  EXPECT_TRUE(live_ticks(view, graph).empty());
  graph.find("bilateral")->id = "soft";
  EXPECT_EQ(live_ticks(view, graph), view.varied);
}

}  // namespace
}  // namespace fuselab
