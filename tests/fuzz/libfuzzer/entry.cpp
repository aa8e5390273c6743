// Hands libFuzzer's inputs to the parser that --parser=NAME picks. With --seeds, it writes every parser's
// seeds and dictionary into the current folder instead. libFuzzer ignores flags that start with two dashes.
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "../parsers.hpp"
#include "core/files.hpp"

namespace fuselab::testing {
namespace {

const Parser* chosen = nullptr;

void write_seeds(const Parser& parser) {
  const std::filesystem::path folder = "corpus/" + parser.name;
  std::filesystem::create_directories(folder);
  for (size_t i = 0; i < parser.seeds.size(); ++i)
    write_file(folder / ("seed" + std::to_string(i)), parser.seeds[i]);

  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string dictionary;
  for (const std::string& word : parser.words) {
    dictionary += '"';
    for (const unsigned char byte : word) dictionary += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    dictionary += "\"\n";
  }
  write_file(parser.name + ".dict", dictionary);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const std::string_view argument : std::span(*arguments, *count)) {
    for (const Parser& parser : parsers()) {
      if (argument == "--seeds") write_seeds(parser);
      if (argument == "--parser=" + parser.name) chosen = &parser;
    }
    if (argument == "--seeds") std::exit(0);
  }
  if (chosen != nullptr) return 0;
  std::cerr << "pass --seeds, or --parser=NAME with a name from tests/fuzz/parsers.cpp\n";
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t count) {
  accepts(*chosen, {bytes, count});
  return 0;
}

}  // namespace fuselab::testing
