// Compares two float images where they lie, in device memory.
#pragma once

#include "core/difference.hpp"
#include "cuda/gpu.hpp"

namespace fuselab {

class GpuDiffer {
 public:
  // Starts compiling its kernel.
  explicit GpuDiffer(CompileQueue& queue);

  // The same answer as difference() gives on the host.
  Difference compare(Gpu& gpu, const DeviceBuffer& a, const DeviceBuffer& b, const BufferLayout& layout,
                     const ImageInfo& image, const std::stop_token& stop) const;

 private:
  std::shared_ptr<Compilation> kernel_;
};

}  // namespace fuselab
