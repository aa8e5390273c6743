// What chase.cu shares with the code that launches it.
#pragma once

namespace kernels {

struct ChaseArguments {
  enum class Task { link, by_load, by_texture };
  static constexpr int threads = 1024, steps = 2048;
  static constexpr unsigned line_words = 32;  // Of a cache line.

  Task task;
  unsigned* words;
  unsigned long long texture;  // Over the same words.
  unsigned lines;
  unsigned long long* result;  // The cycles that the steps took, and where they ended.
};

}  // namespace kernels
