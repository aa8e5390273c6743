// The CUDA arrays of a run's passes, and the textures over them.
#pragma once

#include <algorithm>
#include <vector>

#include "cuda/handles.hpp"
#include "host/texture_work.hpp"

namespace fuselab {

class PassTextures {
 public:
  uint64_t new_array(const kernels::GpuImage& image, int sample_bytes) {
    const CUarray_format integers =
        sample_bytes == 1 ? CU_AD_FORMAT_UNSIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT16;
    const CUDA_ARRAY3D_DESCRIPTOR shape{.Width = static_cast<size_t>(image.width),
                                        .Height = static_cast<size_t>(image.height),
                                        .Depth = 0,
                                        .Format = sample_bytes == 4 ? CU_AD_FORMAT_FLOAT : integers,
                                        .NumChannels = image.channels == 3 ? 4U : 1U,
                                        .Flags = CUDA_ARRAY3D_SURFACE_LDST};
    Made& made = arrays_.emplace_back(Made{image.device.buffer.data, image.type, sample_bytes, {}, {}});
    CUDA_CALL(cuArray3DCreate, made.array.out(), &shape);
    made.surface = make_surface(made.array.get());
    return made.surface.get();
  }

  uint64_t texture_of(const kernels::GpuImage& image, int sample_bytes,
                      const kernels::texture::Sampler& sampler) {
    const auto made = std::find_if(arrays_.rbegin(), arrays_.rend(), [&](const Made& other) {
      return other.source == image.device.buffer.data && other.type == image.type &&
             other.sample_bytes == sample_bytes;
    });
    if (made == arrays_.rend()) return 0;

    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = made->array.get();
    constexpr CUaddress_mode modes[]{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_WRAP,
                                     CU_TR_ADDRESS_MODE_MIRROR, CU_TR_ADDRESS_MODE_BORDER};
    CUDA_TEXTURE_DESC sampling{};
    std::ranges::fill(sampling.addressMode, modes[static_cast<int>(sampler.address)]);
    sampling.filterMode = sampler.is_linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    sampling.flags = (sampler.normalizes_coordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                     (sampler.reads_integers ? CU_TRSF_READ_AS_INTEGER : 0);
    CUDA_CALL(cuTexObjectCreate, textures_.emplace_back().out(), &resource, &sampling, nullptr);
    return textures_.back().get();
  }

 private:
  struct Made {
    const void* source;
    std::string type;  // An image's colour and its alpha have one address.
    int sample_bytes;
    Array array;
    Surface surface;
  };

  std::vector<Made> arrays_;
  std::vector<TextureObject> textures_;
};

}  // namespace fuselab
