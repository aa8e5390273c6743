// A number type that computes nothing and counts what is done to it. Running a filter's math on it tells the
// planner what the filter costs, so no filter has to say.
#pragma once

#include "compiler/pipeline.hpp"

namespace fuselab {

class Tally {
 public:
  // Loops that end by value, as a search does, are taken to go round this often.
  static constexpr int assumed_rounds = 7;

  static void start(int channels) {
    counts = {};
    undecided = assumed_rounds * channels;
  }
  static inline thread_local Operations counts;

  Tally() = default;
  Tally(float /*constant*/) {}  // NOLINT(google-explicit-constructor): math mixes floats in freely.

  friend Tally operator+(Tally, Tally) { return count(counts.arithmetic); }
  friend Tally operator-(Tally, Tally) { return count(counts.arithmetic); }
  friend Tally operator*(Tally, Tally) { return count(counts.arithmetic); }
  friend Tally fma(Tally, Tally, Tally) { return count(counts.arithmetic); }
  friend Tally abs(Tally v) { return v; }  // The GPU folds it into the next instruction.

  friend Tally operator<(Tally, Tally) { return count(counts.comparisons); }
  friend Tally operator<=(Tally, Tally) { return count(counts.comparisons); }
  friend Tally operator>(Tally, Tally) { return count(counts.comparisons); }
  friend Tally operator>=(Tally, Tally) { return count(counts.comparisons); }
  friend Tally min(Tally, Tally) { return count(counts.comparisons); }
  friend Tally max(Tally, Tally) { return count(counts.comparisons); }
  friend Tally select(Tally, Tally, Tally) { return count(counts.comparisons); }
  friend bool any(Tally) {
    counts.loops = true;
    return undecided-- > 0;
  }

  friend Tally sqrt(Tally) { return count(counts.special); }
  friend Tally exp2(Tally) { return count(counts.special); }
  friend Tally log2(Tally) { return count(counts.special); }
  friend Tally reciprocal(Tally) { return count(counts.special); }

 private:
  static Tally count(int& counter) {
    ++counter;
    return {};
  }
  static inline thread_local int undecided = 0;
};

}  // namespace fuselab
