// The CUDA arrays that a run's passes have taken from the pool, and the textures over them.
#pragma once

#include <algorithm>
#include <vector>

#include "cuda/gpu.hpp"
#include "host/texture_work.hpp"

namespace fuselab {

class PassTextures {
 public:
  uint64_t new_array(Gpu& gpu, const kernels::GpuImage& image, int sample_bytes) {
    arrays_.push_back(
        {image.device.buffer.data, image.type, sample_bytes,
         gpu.writable_array({image.width, image.height}, image.channels == 3 ? 4 : 1, sample_bytes)});
    return arrays_.back().pooled->surface.get();
  }

  uint64_t texture_of(const kernels::GpuImage& image, int sample_bytes,
                      const kernels::texture::Sampler& sampler) {
    const auto made = std::find_if(arrays_.rbegin(), arrays_.rend(), [&](const Made& other) {
      return other.source == image.device.buffer.data && other.type == image.type &&
             other.sample_bytes == sample_bytes;
    });
    if (made == arrays_.rend()) return 0;

    constexpr CUaddress_mode modes[]{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_WRAP,
                                     CU_TR_ADDRESS_MODE_MIRROR, CU_TR_ADDRESS_MODE_BORDER};
    const CUfilter_mode filter = sampler.is_linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    const unsigned flags = (sampler.normalizes_coordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                           (sampler.reads_integers ? CU_TRSF_READ_AS_INTEGER : 0);
    textures_.push_back(
        make_texture(made->pooled->array.get(), filter, flags, modes[static_cast<int>(sampler.address)]));
    return textures_.back().get();
  }

 private:
  struct Made {
    const void* source;
    std::string type;  // An image's colour and its alpha have one address.
    int sample_bytes;
    std::shared_ptr<const ImageArray> pooled;
  };

  std::vector<Made> arrays_;
  std::vector<TextureObject> textures_;
};

}  // namespace fuselab
