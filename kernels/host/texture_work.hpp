// For passes that read an image through the texture unit.
#pragma once

#include "host/pass.hpp"
#include "passes/texture/sampler.hpp"

namespace kernels {

// A GpuWork that is also one of these has CUDA arrays. Texels are one sample for grey and four for colour,
// and a sample of one or two bytes is an integer.
class TextureRecorder {
 public:
  virtual ~TextureRecorder() = default;

  // Makes an array shaped like `image`, which lasts for the run, and gives a surface to fill it through.
  virtual uint64_t new_array(const GpuImage& image, int sample_bytes) = 0;
  // A texture over the array that was last made for `image`, by this pass or an earlier one; 0 if none was.
  virtual uint64_t texture_of(const GpuImage& image, int sample_bytes, const texture::Sampler& sampler) = 0;
};

}  // namespace kernels
