// Expands a resampling stage's repeating pattern of taps into a table for the whole line.
#pragma once

#include <functional>

#include "compiler/pipeline.hpp"

namespace fuselab {

using ListTaps = std::function<void(int output, kernels::Tap* taps)>;

ResampleTable make_resample_table(const kernels::Resample& access, const ListTaps& list_taps,
                                  int input_length, Border border);

}  // namespace fuselab
