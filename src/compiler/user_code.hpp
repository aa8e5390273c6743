// What the lab gets from a user's header once it is compiled. user_description.cpp.in fills it in.
#pragma once

#include "compiler/pipeline.hpp"
#include "graph/catalog.hpp"
#include "lib/description.hpp"

namespace fuselab {

namespace cpu {
struct StageRoutine;
}

// One in(dx, dy) of a stencil's math.
struct WindowRead {
  int dx = 0, dy = 0;
  kernels::Stencil declared{};
  const char* header = "";
  int line = 0;
};

// `values` has a number for each parameter, in the order of `spec`.
struct UserCode {
  FilterSpec spec;
  kernels::Alpha (*alpha)(const double* values) = nullptr;
  void (*list_reads)(const double* values, int channels,
                     const std::function<void(const WindowRead&)>& visit) = nullptr;
  Stage (*stage)(const double* values, int channels) = nullptr;

  const cpu::StageRoutine* routine = nullptr;  // From cpu/simd/user_loops.cpp.in.
};

// A shared object sees none of the program's functions, so it is handed the one that it needs.
using DescribeUserCode = void(UserCode& code, std::string (*nth_word)(std::string_view, int));

}  // namespace fuselab
