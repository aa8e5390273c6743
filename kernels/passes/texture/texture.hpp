// Samples an image through the texture unit. Filling the array is a pass of its own, and so is timed apart.
#pragma once

#include "host/pass.hpp"
#include "passes/texture/sampling.hpp"

namespace kernels {

// Its result is one pixel that means nothing: reading it puts a pass after this one.
struct FillArray {
  static constexpr const char* title = "Filling a CUDA array";

  int sample_bytes = 4;

  static Shape result(Shape /*in*/) { return {1, 1, 1}; }
  static Cost cost() { return {.operations = 15}; }
  static void on_cpu(const CpuWork& work) { *work.output.origin = 0; }
  void on_gpu(GpuWork& gpu) const;
};

// Its inputs are the image, and what FillArray made of it.
struct SampleArray {
  static constexpr const char* title = "Sampling a texture";

  int sample_bytes = 4;
  texture::Address address = texture::Address::clamp;
  texture::Filter filter = texture::Filter::linear;
  int normalizes_coordinates = 0, reads_integers = 0;
  float to_source[2][3]{};

  [[nodiscard]] Cost cost() const {
    return {.operations = 40, .reads = filter == texture::Filter::exact ? 4 : 1};
  }
  void on_cpu(const CpuWork& work) const;
  void on_gpu(GpuWork& gpu) const;
};

}  // namespace kernels
