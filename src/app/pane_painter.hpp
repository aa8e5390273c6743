// Paints a zoomed picture into a texture of its pane's size, which Dear ImGui then shows pixel for pixel.
#pragma once

#include "app/display.hpp"
#include "app/gl_object.hpp"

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

  // Does nothing if neither has changed, since shrinking a large picture reads all of it.
  void paint(const ShownPicture& picture, const Placement& placement);

 private:
  GlObject program_ = GlObject::program();
  GlObject vertices_ = GlObject::vertex_array();
  GlObject texture_ = GlObject::texture();
  GlObject framebuffer_ = GlObject::framebuffer();
  int64_t painted_picture_ = 0;
  Placement painted_placement_;
};

}  // namespace fuselab
