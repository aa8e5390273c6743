// The nodes' thumbnails as OpenGL textures. Each is uploaded when it is first drawn.
#pragma once

#include <map>
#include <string>

#include "app/gl_object.hpp"
#include "engine/thumbnails.hpp"

namespace fuselab {

class ThumbnailTextures {
 public:
  GLuint texture(const std::string& node, const SharedImage& picture) {
    Entry& entry = entries_[node];
    if (entry.picture != picture) {
      entry.picture = picture;
      upload_smooth_texture(entry.texture, picture->size(), picture->data());
    }
    return entry.texture.name();
  }

  void keep_only(const ThumbnailSet& pictures) {
    std::erase_if(entries_, [&](const auto& entry) { return !pictures.contains(entry.first); });
  }

 private:
  struct Entry {
    SharedImage picture;
    GlObject texture = GlObject::texture();
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace fuselab
