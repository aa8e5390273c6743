// Paints a zoomed picture into a texture of its pane's size, which Dear ImGui then shows pixel for pixel.
#pragma once

#include "app/display.hpp"
#include "app/gl_object.hpp"
#include "app/viewer/look.hpp"

namespace fuselab {

// In device pixels.
struct Placement {
  Size pane;
  float left = 0, top = 0;  // The picture's corner within the pane.
  float zoom = 1;

  bool operator==(const Placement&) const = default;
};

class PanePainter {
 public:
  PanePainter();

  // The same name for the painter's whole life.
  [[nodiscard]] unsigned texture() const { return texture_.name(); }

  // Both do nothing if nothing has changed, since shrinking a large picture reads all of it.
  void paint(const ShownPicture& picture, const Placement& placement, const Look& look);
  // A large float image goes to OpenGL over several frames, while the last one stays on screen.
  void paint(const SharedImage& floats, const Placement& placement, const Look& look);

 private:
  struct FloatTexture {
    GlObject texture = GlObject::texture();
    ImageInfo info;
    SharedImage image;
    int rows_uploaded = 0;
  };

  void paint_texture(unsigned texture, int64_t number, const Placement& placement, const Look& look);
  void upload_some(const SharedImage& floats);

  GlObject program_ = GlObject::program();
  GlObject vertices_ = GlObject::vertex_array();
  GlObject texture_ = GlObject::texture();
  GlObject framebuffer_ = GlObject::framebuffer();
  int64_t painted_picture_ = 0;
  Placement painted_placement_;
  Look painted_look_;
  std::unique_ptr<FloatTexture> shown_floats_, next_floats_;
  int64_t float_pictures_ = 0;
};

}  // namespace fuselab
