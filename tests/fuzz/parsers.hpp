// The project's own parsers, each behind one entry point that the seeded tests and libFuzzer share.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fuselab::testing {

struct Parser {
  std::string name;
  // Throws an Error for input that is refused, and anything else if a result breaks one of its promises.
  void (*read)(std::string_view bytes);
  std::vector<std::string> seeds;  // All are valid.
  std::vector<std::string> words;  // What a mutation may put in.
};

std::span<const Parser> parsers();

// Whether the input was accepted. What is no plain refusal passes through.
bool accepts(const Parser& parser, std::string_view bytes);

}  // namespace fuselab::testing
