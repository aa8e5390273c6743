// Passes an image on as float planes, so that generic kernels need to know no file format.
#pragma once

#include "lib/filter.hpp"

namespace kernels {

struct Copy {
  PIXEL_FN auto operator()(const auto& in) const { return in; }
};

}  // namespace kernels
