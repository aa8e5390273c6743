// The scores and the search, through `compare` and `tune`.
#include <array>
#include <cmath>

#include "core/dice.hpp"
#include "cpu/cpu_backend.hpp"
#include "engine/comparing/match_reference.hpp"
#include "graph/chain.hpp"
#include "graph/graph_json.hpp"
#include "io/image_file.hpp"
#include "run_cli.hpp"
#include "support/files.hpp"

namespace fuselab::testing {
namespace {

// Blocks under noise.
Image textured(Size size, Layout layout, uint32_t seed) {
  Image image({size, layout, Depth::f32});
  Dice dice(seed);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      for (int s = 0; s < image.info().samples(); ++s) {
        image.set(x, y, s,
                  s == 3 ? 1 : static_cast<float>((x / (5 + s) + y / 7) % 3 * 0.3 + dice.real(0, 0.4)));
      }
    }
  }
  return image;
}

double sample_of(const Image& image, int x, int y, int channel) {
  return image.at(std::clamp(x, 0, image.size().width - 1), std::clamp(y, 0, image.size().height - 1),
                  channel % image.info().colour_channels());
}

// As Wang and others state it.
double ssim_at(const Image& a, const Image& b, int x, int y, int channel) {
  std::array<double, 6> sums{};
  for (int i = 0; i < 121; ++i) {
    const int dx = i % 11 - 5;
    const int dy = i / 11 - 5;
    const double u = sample_of(a, x + dx, y + dy, channel);
    const double v = sample_of(b, x + dx, y + dy, channel);
    const std::array terms{u, v, u * u, v * v, u * v, 1.0};
    for (size_t k = 0; k < sums.size(); ++k) sums[k] += terms[k] * std::exp(-(dx * dx + dy * dy) / 4.5);
  }
  for (double& sum : sums) sum /= sums.back();
  const auto [u, v, uu, vv, uv, one] = sums;
  return (2 * u * v + 1e-4) * (2 * (uv - u * v) + 9e-4) /
         ((u * u + v * v + 1e-4) * (uu - u * u + vv - v * v + 9e-4));
}

Scores plain_scores(const Image& a, const Image& b) {
  const Size size = a.size();
  const Rect valid = whole(size).grown(size.width < 11 ? 0 : -5, size.height < 11 ? 0 : -5);
  Scores scores;
  double squares = 0;
  for (int i = 0; i < 3 * size.area(); ++i) {
    const int x = i / 3 % size.width;
    const int y = i / 3 / size.width;
    const double gap = std::abs(sample_of(a, x, y, i % 3) - sample_of(b, x, y, i % 3));
    squares += gap * gap / (3.0 * size.width * size.height);
    scores.max_abs = std::max(scores.max_abs, gap);
    if (overlap(valid, {x, y, x + 1, y + 1}).empty()) continue;
    scores.ssim += ssim_at(a, b, x, y, i % 3) / (3.0 * valid.width() * valid.height());
  }
  scores.psnr = -10 * std::log10(squares);
  return scores;
}

class Scoring : public ::testing::Test {
 protected:
  [[nodiscard]] std::string saved(const Image& image, const std::string& name) const {
    save_image(image, folder / name);
    return folder / name;
  }
  [[nodiscard]] std::string filtered(const std::string& input, const std::string& chain,
                                     const std::string& name) const {
    output_of({"apply", input, "-o", folder / name, "--chain", chain});
    return folder / name;
  }
  void make_folders(std::initializer_list<const char*> names) const {
    for (const char* name : names) std::filesystem::create_directory(folder / name);
  }
  void put_grey(const std::string& name, int level) const {
    write_file(folder / name, "P2 1 1 100 " + std::to_string(level));
  }

  ScratchFolder folder;
  std::string photo = saved(textured({48, 40}, Layout::rgb, 1), "photo.npy");
};

TEST_F(Scoring, MatchesPublishedImplementationsOnPhotos) {
  if (!std::filesystem::exists(real_images() / "photos")) GTEST_SKIP() << "there is no " << real_images();
  // From scikit-image, and from NVIDIA's FLIP.
  for (const auto& [name, chain, psnr, ssim, flip] :
       {std::tuple{"kodim23.png", "gaussian sigma=1", 33.322, 0.9448, 0.03424},
        std::tuple{"kodim05.png", "median radius=2", 23.288, 0.6877, 0.11997},
        std::tuple{"kodim19.png", "gamma 0.8", 22.836, 0.9766, 0.26971}}) {
    const std::string original = real_images() / "photos" / name;
    const Json scores = json_of({"compare", original, filtered(original, chain, "copy.png")});
    EXPECT_NEAR(scores["psnr"], psnr, 1e-3) << name;
    EXPECT_NEAR(scores["ssim"], ssim, 1e-4) << name;
    EXPECT_NEAR(scores["flip"], flip, 2e-5) << name;
  }
}

TEST_F(Scoring, FollowsTheDefinitionsAtAnySizeAndWithGreyBesideColour) {
  for (const Size size : {Size{1, 1}, Size{3, 20}, Size{11, 11}, Size{37, 23}}) {
    for (const Layout layout : {Layout::rgb, Layout::grey}) {
      const Image a = textured(size, Layout::rgb, 2);
      const Image b = textured(size, layout, 3);
      const Json scores = json_of({"compare", saved(a, "a.npy"), saved(b, "b.npy")});
      const Scores expected = plain_scores(a, b);
      EXPECT_NEAR(scores["psnr"], expected.psnr, 1e-4);
      EXPECT_NEAR(scores["ssim"], expected.ssim, size.area() == 1 ? 3e-4 : 2e-5);  // Flat, so all rounding.
      EXPECT_NEAR(scores["max_abs"], expected.max_abs, 1e-7);
      EXPECT_EQ(scores["differing_pixels"], size.area());
    }
  }
}

TEST_F(Scoring, GivesEqualImagesPerfectScoresAndGreenAgainstBlueTheWorstFlip) {
  const Json equal = json_of({"compare", photo, photo});
  EXPECT_TRUE(equal["psnr"].is_null());
  EXPECT_EQ(equal["ssim"], 1);
  for (const char* key : {"flip", "max_abs", "differing_pixels"}) EXPECT_EQ(equal[key], 0) << key;

  const std::string green = folder.with_file("green.ppm", "P3 1 1 255 0 255 0");
  const std::string blue = folder.with_file("blue.ppm", "P3 1 1 255 0 0 255");
  EXPECT_NEAR(json_of({"compare", green, blue})["flip"], 1, 1e-4);
  EXPECT_NEAR(json_of({"compare", green, blue, "--luma"})["max_abs"], (128.553 - 24.966) / 255, 1e-6);
}

TEST_F(Scoring, CountsAlphaAndNaNAndCropsThemAway) {
  Image changed = textured({48, 40}, Layout::rgba, 1);
  changed.set(0, 3, 3, 0.25F);
  Json scores = json_of({"compare", photo, saved(changed, "b.npy")});
  EXPECT_TRUE(scores["psnr"].is_null());
  EXPECT_EQ(scores["max_abs"], 0.75);
  EXPECT_EQ(scores["differing_pixels"], 1);

  changed.row<float>(1)[4] = std::nanf("");
  changed.set(20, 20, 0, changed.at(20, 20, 0) + 0.5F);
  scores = json_of({"compare", photo, saved(changed, "b.npy")});
  EXPECT_NEAR(scores["psnr"], -10 * std::log10(0.25 / 3 / (48 * 40 - 1)), 1e-4);
  EXPECT_LT(scores["ssim"].get<double>(), 1);
  EXPECT_GT(scores["flip"].get<double>(), 0);
  EXPECT_TRUE(scores["max_abs"].is_null());
  EXPECT_EQ(scores["skipped_pixels"], 1);
  EXPECT_EQ(scores["differing_pixels"], 3);

  scores = json_of({"compare", photo, folder / "b.npy", "--crop", "2", "--map", folder / "map.npy",
                    "--map-metric", "signed"});
  EXPECT_EQ(scores["differing_pixels"], 1);
  const Image map = load_image(folder / "map.npy");
  EXPECT_EQ(map.size(), (Size{44, 36}));
  EXPECT_NEAR(map.at(18, 18, 0), 0.5, 1e-6);
}

TEST_F(Scoring, RefusesWhatCannotBeCompared) {
  expect_refusal({"compare", photo, filtered(photo, "resize 2", "large.png")}, 1, {"48x40", "96x80"});
  expect_refusal({"compare", photo, photo, "--crop", "20"}, 1, {"leaves nothing"});
  expect_refusal({"compare", photo, photo, "--map", photo}, 1, {"is an input"});
  expect_refusal({"compare", photo, photo, photo, "--map", folder / "map.png"}, 2, {"two files"});
  expect_refusal({"compare", photo, folder / ""}, 2, {"all files or all folders"});
}

TEST_F(Scoring, PairsFoldersByNameAndKeepsNamesAsText) {
  make_folders({"truth", "my_way", "other"});
  const std::string odd = "=a|b_5%,\"c\"";
  for (const std::string& name : {odd, std::string("plain"), std::string("rare")}) {
    put_grey("truth/" + name + ".pgm", 0);
    put_grey("my_way/" + name + ".pnm", name == odd ? 10 : 100);
    put_grey("other/" + (name == "rare" ? "stray" : name) + ".pgm", 100);
  }
  write_file(folder / "truth/notes.txt", "no image");
  const Arguments command{"compare", folder / "truth", folder / "my_way/", folder / "other"};
  const Json report = json_of(command);
  EXPECT_EQ(report["results"].size(), 5);
  EXPECT_EQ(report["unpaired"].size(), 2);
  EXPECT_EQ(report["means"][0]["images"], 2);
  EXPECT_NEAR(report["means"][0]["psnr"], (20 + 0) / 2.0, 0.01);

  const auto table = [&](const char* format) {
    Arguments arguments = command;
    arguments.insert(arguments.end(), {"--format", format});
    return output_of(arguments);
  };
  EXPECT_TRUE(mentions(table("csv"), {"Image,my_way PSNR,", "\n\"'=a|b_5%,\"\"c\"\"\",", ",,,\nMean,"}));
  EXPECT_TRUE(mentions(table("markdown"), {"| my\\_way PSNR |", "| =a\\|b\\_5%,"}));
  EXPECT_TRUE(mentions(table("latex"), {"{lrrrrrr}", "=a\\textbar{}b\\_5\\%,", "\\hline\nMean & "}));

  write_file(folder / "other/plain.pgm", "broken");
  const Outcome outcome = run_cli(command);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"other/plain.pgm", "stray.pgm has no partner", "cover the 1 image"}));
  EXPECT_TRUE(mentions(outcome.out, {"Mean"}));
}

TEST_F(Scoring, TuneRecoversAHiddenGammaAndSigma) {
  for (const auto& [metric, gamma, sigma] : {std::tuple{"psnr", 0.62, 1.37}, std::tuple{"ssim", 1.9, 3.1}}) {
    const std::string hidden = "gamma " + std::to_string(gamma) + " | gaussian " + std::to_string(sigma);
    output_of({"apply", photo, "-o", folder / "wanted.png", "--depth", "8", "--chain", hidden});
    const Json result =
        json_of({"tune", photo, "--reference", folder / "wanted.png", "--chain", "gamma | gaussian", "--vary",
                 "gamma.gamma", "gaussian.sigma", "--metric", metric, "-o", folder / "tuned.json"});
    EXPECT_NEAR(result["best"]["gamma.gamma"], gamma, 0.02 * gamma);
    EXPECT_NEAR(result["best"]["gaussian.sigma"], sigma, 0.02 * sigma);
    EXPECT_GT(result["score"], result["first_score"]);
    EXPECT_LT(result["evaluations"], 150);
    EXPECT_EQ(load_graph(folder / "tuned.json").find("gamma")->params.at("gamma"),
              ParamValue(result["best"]["gamma.gamma"].get<double>()));
  }
}

TEST_F(Scoring, TuneScoresWhatItsGraphWouldSaveAndMovesItsView) {
  make_folders({"elsewhere"});
  const std::string input = folder / "input.png";
  output_of({"apply", photo, "-o", input, "--depth", "8", "--chain", "box 1"});
  const std::string wanted = filtered(input, "gamma 0.62 | box 1", "wanted.png");
  Graph graph = parse_chain("gamma | box 1");
  graph.extra[view_key] = R"({"reference": "wanted.png"})";
  write_file(folder / "graph.json", format_graph(graph));
  const std::string tuned = folder / "elsewhere/tuned.json";
  const Json result = json_of({"tune", input, "--reference", wanted, "--graph", folder / "graph.json",
                               "--vary", "gamma.gamma=0.63:2", "-o", tuned});
  for (const auto& [score, file] : {std::pair{"score", tuned}, {"first_score", folder / "graph.json"}}) {
    output_of({"apply", input, "-o", folder / "result.png", "--graph", file});
    EXPECT_EQ(result[score], json_of({"compare", wanted, folder / "result.png"})["psnr"]) << score;
  }
  EXPECT_EQ(Json::parse(read_file(tuned))["view"]["reference"], "../wanted.png");
}

TEST_F(Scoring, TuneFindsIntegersAndChoicesOverAFolder) {
  make_folders({"in", "wanted"});
  for (const uint32_t seed : {1, 2}) {
    const std::string name = std::to_string(seed);
    const std::string input = saved(textured({30, 20}, Layout::grey, seed), "in/" + name + ".npy");
    output_of({"apply", input, "-o", folder / ("wanted/" + name + ".png"), "--chain",
               "box 5 border=wrap | brightness 2.2"});
  }
  const Json result =
      json_of({"tune", folder / "in", "--reference", folder / "wanted", "--chain", "box 1 | brightness",
               "--vary", "box.radius", "box.border", "brightness.gain=0.5:2.5"});
  EXPECT_EQ(result["pairs"], 2);
  EXPECT_EQ(result["best"]["box.radius"], 5);
  EXPECT_EQ(result["best"]["box.border"], "wrap");
  EXPECT_NEAR(result["best"]["brightness.gain"], 2.2, 0.01);  // Though part of the reference is clipped.
}

TEST_F(Scoring, TuneWarnsOfHalfAPixel) {
  const std::string even = filtered(photo, "crop width=16 height=16", "even.npy");
  const auto notes_for = [&](const std::string& chain) {
    return run_cli({"tune", even, "--reference", even, "--chain", chain, "--vary", "gamma.gamma"}).err;
  };
  EXPECT_TRUE(mentions(notes_for("resize 0.5 | upscale2x edge | gamma"), {"half a pixel"}));
  EXPECT_FALSE(mentions(notes_for("resize 0.5 align=origin | upscale2x edge | gamma"), {"half a pixel"}));
}

TEST_F(Scoring, TuneMovesAnExpressionsSliderInLinearSpace) {
  Graph graph = parse_chain("expression 'slider k = 1 in 0..2; r = r * k'");
  graph.space = Space::linear;
  save_graph(graph, folder / "graph.json");
  output_of({"apply", photo, "-o", folder / "wanted.npy", "--graph", folder / "graph.json", "--set",
             "expression.k=0.3371"});
  const Json result = json_of({"tune", photo, "--reference", folder / "wanted.npy", "--graph",
                               folder / "graph.json", "--vary", "expression.k"});
  EXPECT_NEAR(result["best"]["expression.k"], 0.3371, 0.001);
  EXPECT_GT(result["score"], 70);
}

TEST_F(Scoring, ARegionIsScoredAsIfItWereCutOut) {
  const std::string soft = filtered(photo, "box 1", "soft.npy");
  const char* crop = "crop x=5 y=3 width=20 height=30";
  const Json part = json_of({"compare", photo, soft, "--region", "5,3,20,30"});
  const Json cut = json_of({"compare", filtered(photo, crop, "a.npy"), filtered(soft, crop, "b.npy")});
  for (const char* score : {"psnr", "ssim", "flip"}) EXPECT_EQ(part[score], cut[score]);
  for (const char* wrong : {"5,3,20", "5,3,0,4", "1,2,3,4,5", "-1,0,4,4", "0.5,0,4,4"})
    expect_refusal({"compare", photo, soft, std::string("--region=") + wrong}, 2, {"X,Y,W,H"});
  expect_refusal({"compare", photo, soft, "--region", "40,0,9,9"}, 1, {"48x40"});
}

TEST_F(Scoring, AFigureShowsEachCropUnsmoothedAndLeavesTheScoresAlone) {
  const std::string soft = filtered(photo, "box 1", "soft.npy"), figure = folder / "figure.png";
  const Json report = json_of({"compare", photo, photo, soft, "--figure", figure, "--inset", "5,3,8,6",
                               "--zoom", "7", "--label", "%s%n", "--label", "a##b"});
  EXPECT_EQ(report["results"][1]["psnr"], json_of({"compare", photo, soft})["psnr"]);
  const Image page = load_image(figure), source = load_image(soft);
  const auto [left, top, width, height] = report["figure"]["insets"][2].get<std::array<int, 4>>();
  ASSERT_EQ((Size{width, height}), (Size{56, 42}));
  for (int i = 0; i < width * height; ++i) {
    const int x = i % width, y = i / width;
    ASSERT_NEAR(page.at(left + x, top + y, 2), source.at(5 + x / 7, 3 + y / 7, 2), 0.501 / 255);
  }
  EXPECT_EQ(json_of({"compare", photo, soft, "--figure", figure})["figure"]["crop"][2], 32);

  expect_refusal({"compare", photo, soft, "--figure", figure, "--inset", "44,0,8,8"}, 1, {"crop", "48x40"});
  expect_refusal({"compare", photo, photo, soft, "--figure", figure, "--label", "one"}, 2, {"each of the 2"});
  expect_refusal({"compare", photo, figure, "--figure", figure}, 1, {"is an input"});
  expect_refusal({"compare", folder / "", folder / "", "--figure", figure}, 2, {"not folders"});
}

TEST_F(Scoring, TuneSaysWhatCannotBeVaried) {
  const auto varying = [&](const char* what, const char* chain = "gamma | convolve") {
    return Arguments{"tune", photo, "--reference", photo, "--chain", chain, "--vary", what};
  };
  expect_refusal(varying("gamma"), 2, {"NODE.PARAM"});
  expect_refusal(varying("gamma.gamma=2"), 2, {"LOW:HIGH"});
  expect_refusal(varying("gama.gamma"), 1, {"did you mean 'gamma'"});
  expect_refusal(varying("gamma.gama"), 1, {"'gamma'"});
  expect_refusal(varying("gamma.gamma=2:1"), 1, {"lower number"});
  expect_refusal(varying("convolve.kernel"), 1, {"is text"});
  expect_refusal(varying("gamma.gamma", "gamma | resize 2"), 1, {"48x40", "96x80"});
}

TEST_F(Scoring, ACancelledSearchHasReportedItsBestSoFar) {
  const auto image = std::make_shared<const Image>(load_image(photo));
  const MatchProblem problem{parse_chain("gamma 3"), {{"gamma", "gamma"}}, {{{image}, image}}};
  std::stop_source stop;
  Match last;
  const auto watch = [&](const Match& best) {
    last = best;
    if (best.evaluations == 4) stop.request_stop();
  };
  EXPECT_THROW(match_reference(*make_cpu_backend(), problem, watch, stop.get_token()), Cancelled);
  EXPECT_EQ(last.evaluations, 4);
  EXPECT_GT(last.score, last.first_score);
}

TEST_F(Scoring, AnInterruptedSearchEvaluatesNothingTwice) {
  const auto image = std::make_shared<const Image>(load_image(photo));
  const MatchProblem problem{parse_chain("gamma 3"), {{"gamma", "gamma"}}, {{{image}, image}}};
  const auto backend = make_cpu_backend();
  const Match unbroken = match_reference(*backend, problem);

  MatchMemory memory;
  int evaluations = 0, interruptions = 0;
  std::optional<Match> resumed;
  while (!resumed) {
    std::stop_source stop;
    const auto watch = [&](const Match& best) {
      EXPECT_EQ(best.evaluations, ++evaluations);
      if (evaluations % 5 == 0) stop.request_stop();
    };
    try {
      resumed = match_reference(*backend, problem, watch, stop.get_token(), &memory);
    } catch (const Cancelled&) {
      ++interruptions;
    }
  }
  EXPECT_GT(interruptions, 1);
  EXPECT_EQ(evaluations, unbroken.evaluations);
  EXPECT_EQ(resumed->values, unbroken.values);
  EXPECT_EQ(resumed->first_score, unbroken.first_score);
}

TEST(Sweep, TriesEveryChoiceAndRoundNumbers) {
  using Values = std::vector<ParamValue>;
  const std::vector<Values> axes = sweep_values(parse_chain("brightness | bilateral"),
                                                {{"brightness", "gain", std::pair{1.001, 1.004}},
                                                 {"bilateral", "sigma_range", std::pair{0.01, 1.0}},
                                                 {"bilateral", "radius", std::pair{1.0, 2.0}},
                                                 {"bilateral", "border"}},
                                                4);
  EXPECT_EQ(axes, (std::vector<Values>{{1.001, 1.002, 1.003, 1.004},
                                       {0.01, 0.046, 0.22, 1.0},
                                       {1.0, 2.0},
                                       {"clamp", "mirror", "wrap", "zero"}}));
}

}  // namespace
}  // namespace fuselab::testing
