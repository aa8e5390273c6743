#include "cuda/gpu_differ.hpp"

namespace fuselab {

GpuDiffer::GpuDiffer(CompileQueue& queue)
    : kernel_(queue.request(std::string(kernel_source("lib/gpu/difference.cu")), CompileQueue::Turn::next)) {}

Difference GpuDiffer::compare(Gpu& gpu, const DeviceBuffer& a, const DeviceBuffer& b,
                              const BufferLayout& layout, const ImageInfo& image,
                              const std::stop_token& stop) const {
  constexpr int threads = 256;
  constexpr int rows_at_once = 128;
  kernels::DifferenceTotals totals{};
  const DeviceBuffer totals_buffer = gpu.allocate(sizeof totals);
  kernels::DifferenceArguments arguments{layout.at(address_of(a)),
                                         layout.at(address_of(b)),
                                         static_cast<kernels::DifferenceTotals*>(address_of(totals_buffer)),
                                         {image.size.width, image.size.height},
                                         image.samples()};
  CUDA_CALL(cuMemsetD8Async, totals_buffer->get(), 0, sizeof totals, gpu.stream());
  gpu.launch(gpu.function(kernel_, 0, stop), {divide_up(image.size.width, threads), rows_at_once}, threads, 0,
             &arguments);
  CUDA_CALL(cuMemcpyDtoHAsync, &totals, totals_buffer->get(), sizeof totals, gpu.stream());
  gpu.wait();
  return {static_cast<int64_t>(totals.differing_pixels), totals.largest};
}

}  // namespace fuselab
