#include "cuda/gl_texture.hpp"

#include "cuda/handles.hpp"

namespace fuselab {

struct GlTexture::Handles {
  Stream stream;  // Its own, so that mapping never waits behind a kernel.
  GraphicsResource resource;
  CUarray array = nullptr;
  Surface surface;
  bool mapped = false;
};

GlTexture::GlTexture(unsigned name) : handles_(std::make_unique<Handles>()) {
  constexpr unsigned gl_texture_2d = 0x0DE1;
  use_gpu();
  handles_->stream = make_stream();
  CUDA_CALL(cuGraphicsGLRegisterImage, handles_->resource.out(), name, gl_texture_2d,
            CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST);
}

GlTexture::~GlTexture() {
  if (handles_->mapped)
    driver().cuGraphicsUnmapResources(1, handles_->resource.out(), handles_->stream.get());
}

uint64_t GlTexture::map() {
  Handles& own = *handles_;
  use_gpu();
  CUDA_CALL(cuGraphicsMapResources, 1, own.resource.out(), own.stream.get());
  own.mapped = true;
  CUarray array = nullptr;
  CUDA_CALL(cuGraphicsSubResourceGetMappedArray, &array, own.resource.get(), 0, 0);
  // The driver may move the array between mappings, though it seldom does.
  if (std::exchange(own.array, array) != array) own.surface = make_surface(array);
  // Kernels write it from another stream, which knows nothing of OpenGL's last reads.
  CUDA_CALL(cuStreamSynchronize, own.stream.get());
  return own.surface.get();
}

void GlTexture::unmap() {
  use_gpu();
  handles_->mapped = false;
  CUDA_CALL(cuGraphicsUnmapResources, 1, handles_->resource.out(), handles_->stream.get());
}

}  // namespace fuselab
