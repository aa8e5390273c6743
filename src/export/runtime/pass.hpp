// Some filters offer a whole-image pass as another method. This file runs none, so it only needs their words.
#pragma once

#include "core/geometry.hpp"
#include "lib/gpu/arguments.hpp"

namespace kernels {

struct Shape {
  int width = 0, height = 0, channels = 1;
};
struct CpuWork;
class GpuWork;

}  // namespace kernels
