// Tells from their graphs whether enlargements lie half a pixel apart, which costs decibels that no filter
// lost.
#pragma once

#include <span>
#include <string>

#include "engine/candidate.hpp"

namespace fuselab {

// Where a result's pixels lie on the image that it was made from, along the wires of first inputs.
struct Alignment {
  double scale = 1;  // The result's pixels for each of the source's.
  // In the result's pixels, against a resize that makes the edges meet. `upscale2x` gives 0.5.
  double shift = 0;
};

// Never throws: a graph that cannot run counts as far as it can be followed.
Alignment alignment_of(const Candidate& candidate);

// Why these should not be scored against each other, or against a file if `against_file`. Empty if nothing is
// known against it. An image among the candidates counts as such a file. It names candidates by their labels.
std::string alignment_warning(std::span<const Candidate> candidates, bool against_file);

}  // namespace fuselab
