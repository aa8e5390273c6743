// What main() needs to check launch() against the lab's result, and to time it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "export/runtime/test_pattern.hpp"

namespace kernels {

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(2);
}

template <class Sample, int PerPixel>
class TestImage {
 public:
  explicit TestImage(Size size) : size_(size), host_(std::size_t{PerPixel} * size.width * size.height) {
    must(cudaMallocPitch(reinterpret_cast<void**>(&device_.data), &device_.pitch, row_bytes(), size.height));
  }
  ~TestImage() { cudaFree(device_.data); }

  Pitched<const Sample> as_input(std::uint32_t seed) {
    draw_test_pattern(host_.data(), size_.width, size_.height, PerPixel, seed);
    must(cudaMemcpy2D(device_.data, device_.pitch, host_.data(), row_bytes(), row_bytes(), size_.height,
                      cudaMemcpyHostToDevice));
    return {device_.data, device_.pitch};
  }
  [[nodiscard]] Pitched<Sample> as_output() const { return device_; }

  // Another kind of processor rounds exp2, log2 and sqrt otherwise, and so may tip a few pixels over a step.
  bool matches(const char* node, std::uint64_t checksum, const double (&expected)[spots]) {
    must(cudaMemcpy2D(host_.data(), row_bytes(), device_.data, device_.pitch, row_bytes(), size_.height,
                      cudaMemcpyDeviceToHost));
    if (checksum_of(host_.data(), host_.size() * sizeof(Sample)) == checksum) {
      std::printf("'%s' has the lab's bits.\n", node);
      return true;
    }
    const double step = sizeof(Sample) == 1 ? 1 : (sizeof(Sample) == 2 ? 257 : 1.0 / 255);
    int close = 0;
    for (int i = 0; i < spots; ++i) {
      const double found = host_[spot(i, host_.size())];
      close +=
          std::fabs(found - expected[i]) <= step || !(std::isfinite(found) || std::isfinite(expected[i]));
    }
    std::printf("'%s' has other bits than the lab's; %d of %d samples are within an 8-bit step.\n", node,
                close, spots);
    return close >= spots - 2;
  }

 private:
  [[nodiscard]] std::size_t row_bytes() const { return sizeof(Sample) * PerPixel * size_.width; }

  Size size_;
  std::vector<Sample> host_;
  Pitched<Sample> device_;
};

// Replays a CUDA graph of launches, which leaves the host's time out. A launch that allocated or waited could
// not be captured.
inline double median_microseconds(auto run) {
  constexpr int launches = 20, replays = 9;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  must(cudaStreamCreate(&stream));
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < launches; ++i) must(run(stream));
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiateWithFlags(&ready, graph, 0));

  cudaEvent_t events[replays + 1];
  for (cudaEvent_t& event : events) {
    must(cudaEventCreate(&event));
    must(cudaGraphLaunch(ready, stream));
    must(cudaEventRecord(event, stream));
  }
  must(cudaStreamSynchronize(stream));
  float ms[replays];
  for (int i = 0; i < replays; ++i) must(cudaEventElapsedTime(&ms[i], events[i], events[i + 1]));
  std::sort(ms, ms + replays);
  return 1000.0 * ms[replays / 2] / launches;
}

}  // namespace kernels
