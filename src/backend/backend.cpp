#include "backend/backend.hpp"

namespace fuselab {

KernelReport describe_kernel(const Pipeline& pipeline, const Group& group) {
  return {nodes_of(pipeline, group), bytes_read(pipeline, group), bytes_written(pipeline, group),
          group.cut_reason};
}

}  // namespace fuselab
