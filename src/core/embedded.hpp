// A text file that cmake/embed.cmake built into the binary.
#pragma once

#include <span>
#include <string_view>

namespace fuselab {

struct EmbeddedFile {
  const char* path;
  std::string_view text;  // Followed by a null character.
};

}  // namespace fuselab
