#include "cuda/latency.hpp"

#include <algorithm>
#include <cstring>

#include "lib/gpu/chase.hpp"

namespace fuselab {
namespace {

TextureObject texture_over(const DeviceBuffer& words, int64_t bytes) {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_LINEAR;
  resource.res.linear = {words->get(), CU_AD_FORMAT_UNSIGNED_INT32, 1, static_cast<size_t>(bytes)};
  CUDA_TEXTURE_DESC sampling{};
  sampling.flags = CU_TRSF_READ_AS_INTEGER;
  TextureObject texture;
  CUDA_CALL(cuTexObjectCreate, texture.out(), &resource, &sampling, nullptr);
  return texture;
}

}  // namespace

double read_latency(Gpu& gpu, CompileQueue& queue, int64_t bytes, bool through_texture,
                    const std::stop_token& stop) {
  using Arguments = kernels::ChaseArguments;
  constexpr int64_t line_bytes = Arguments::line_words * sizeof(unsigned);
  const int64_t lines = std::max<int64_t>(bytes / line_bytes, 1);
  const auto kernel = queue.request(std::string(kernel_source("lib/gpu/chase.cu")), CompileQueue::Turn::next);
  CUfunction function = gpu.function(kernel, 0, stop);
  const DeviceBuffer words = gpu.allocate(lines * line_bytes);
  const DeviceBuffer result = gpu.allocate(2 * sizeof(uint64_t));
  const TextureObject texture = texture_over(words, lines * line_bytes);

  // The first chase also fetches the code, so only the second counts.
  const auto chase = through_texture ? Arguments::Task::by_texture : Arguments::Task::by_load;
  for (const Arguments::Task task : {Arguments::Task::link, chase, chase}) {
    Arguments arguments{task, static_cast<unsigned*>(address_of(words)), texture.get(),
                        static_cast<unsigned>(lines), static_cast<unsigned long long*>(address_of(result))};
    gpu.launch(function, {1, 1}, Arguments::threads, 0, &arguments);
  }
  uint64_t cycles = 0;
  std::memcpy(&cycles, gpu.download(result, sizeof cycles).data(), sizeof cycles);
  return static_cast<double>(cycles) / Arguments::steps;
}

}  // namespace fuselab
