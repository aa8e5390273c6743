// What a texture object is told at its making: the fields of a cudaTextureDesc.
#pragma once

namespace kernels::texture {

enum class Address { clamp, wrap, mirror, border };

struct Sampler {
  Address address = Address::clamp;
  bool is_linear = false;
  bool normalizes_coordinates = false;  // The image then spans 0 to 1.
  bool reads_integers = false;          // As they are stored, and not scaled to 0..1.
};

}  // namespace kernels::texture
