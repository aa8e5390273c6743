// Owners for OpenGL's objects. They need the context to be current when they are made and destroyed.
#pragma once

#include <glad/glad.h>

#include "core/geometry.hpp"

namespace fuselab {

class GlObject {
 public:
  ~GlObject() { destroy_(name_); }
  GlObject(const GlObject&) = delete;
  GlObject& operator=(const GlObject&) = delete;

  static GlObject texture();
  static GlObject buffer();
  static GlObject framebuffer();
  static GlObject vertex_array();
  static GlObject shader(GLenum kind);
  static GlObject program();

  [[nodiscard]] GLuint name() const { return name_; }

 private:
  GlObject(GLuint name, void (*destroy)(GLuint)) : name_(name), destroy_(destroy) {}

  GLuint name_;
  void (*destroy_)(GLuint);
};

// Gives the texture one level, with no smoothing. Throws if OpenGL cannot hold that size.
void allocate_texture(const GlObject& texture, Size size, GLint format = GL_RGBA8);

// Fills the texture with RGBA8 pixels, to be drawn smoothly at any size.
void upload_smooth_texture(const GlObject& texture, Size size, const void* pixels);

}  // namespace fuselab
