// Every parser on seeded mutations of valid input: it refuses with a cause, or keeps its promises.
#include <gtest/gtest.h>

#include "core/dice.hpp"
#include "parsers.hpp"

namespace fuselab::testing {
namespace {

std::string mutated(const Parser& parser, Dice& dice) {
  std::string text = dice.pick(parser.seeds);
  for (int edits = dice.integer(1, 3); edits > 0; --edits) {
    const size_t at = dice.integer(0, static_cast<int>(text.size()));
    const size_t length = dice.integer(0, 3);
    switch (dice.integer(0, 4)) {
      case 0: text.replace(at, length, dice.pick(parser.words)); break;
      case 1: text.replace(at, 1, 1, static_cast<char>(dice.integer(0, 255))); break;
      case 2: text.replace(at, 1, 1, static_cast<char>(dice.integer('0', '9'))); break;
      case 3: text.insert(at, text.substr(at, 8 * length)); break;
      default: text.erase(at, length == 0 ? std::string::npos : length);
    }
  }
  return text;
}

class Mutations : public ::testing::TestWithParam<size_t> {};

TEST_P(Mutations, AreRefusedOrReadSoundly) {
  const Parser& parser = parsers()[GetParam()];
  for (const std::string& seed : parser.seeds) EXPECT_NO_THROW(parser.read(seed)) << seed;

  constexpr int rounds = 3000;
  Dice dice(1);
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string input = mutated(parser, dice);
    ASSERT_NO_THROW(accepted += accepts(parser, input) ? 1 : 0) << ::testing::PrintToString(input);
  }
  EXPECT_GT(accepted, rounds / 50);
  EXPECT_LT(accepted, rounds - rounds / 50);
}

INSTANTIATE_TEST_SUITE_P(Parsers, Mutations, ::testing::Range(size_t{0}, parsers().size()),
                         [](const auto& each) { return parsers()[each.param].name; });

}  // namespace
}  // namespace fuselab::testing
