// An OpenGL texture that CUDA kernels write directly.
#pragma once

#include <cstdint>
#include <memory>

namespace fuselab {

// For the thread that holds the OpenGL context. Every call throws an Error when CUDA refuses, as it does when
// OpenGL runs on another GPU; the picture must then go through host memory.
class GlTexture {
 public:
  // `name` is a GL_TEXTURE_2D of GL_RGBA8. Destroy this object before the texture is resized or deleted.
  explicit GlTexture(unsigned name);
  ~GlTexture();
  GlTexture(const GlTexture&) = delete;
  GlTexture& operator=(const GlTexture&) = delete;

  // Returns a Canvas::surface for any thread. OpenGL must leave the texture alone until unmap().
  uint64_t map();
  // Call it once Backend::draw() has returned.
  void unmap();

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace fuselab
