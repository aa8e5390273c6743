#include "compiler/explain.hpp"

#include "compiler/emit.hpp"
#include "compiler/intermediates.hpp"
#include "compiler/kernel_arguments.hpp"

namespace fuselab {

std::vector<KernelExplanation> explain(const Pipeline& lowered, Mode mode, const DeviceProfile& device) {
  const Pipeline pipeline = pipeline_for(lowered, mode);
  PlanOptions options;
  options.grouping.mode = mode;
  std::vector<KernelExplanation> kernels;
  for (const Kernel& kernel : make_plan(pipeline, device, options)) {
    const int64_t copied = bytes_copied_to_arrays(pipeline, kernel.group);
    kernels.push_back({.nodes = nodes_of(pipeline, kernel.group),
                       .bytes_read = bytes_read(pipeline, kernel.group) + copied,
                       .bytes_written = bytes_written(pipeline, kernel.group) + copied,
                       .cut_reason = kernel.group.cut_reason,
                       .tile = kernel.schedule.block,
                       .threads = is_pass(pipeline, kernel.group) ? 0 : kernel.schedule.demand.threads,
                       .shared_bytes = kernel.schedule.demand.shared_bytes,
                       .estimated_us = kernel.schedule.us,
                       .source = emit(pipeline, kernel),
                       .bytes_copied = copied});
  }
  return kernels;
}

}  // namespace fuselab
