// How long the code of one phase may grow, in instructions.
#pragma once

namespace fuselab {

// A phase much longer than this misses the instruction cache, and is slow to compile.
constexpr double longest_code = 4000;
// The user may ask for a slow kernel, but not for one that keeps the compiler busy for long.
constexpr double longest_chosen_code = 2 * longest_code;

// A thread's pixels stand in one column, or in this many.
constexpr int wide_patch = 4;

}  // namespace fuselab
