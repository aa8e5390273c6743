// The text of every header that generated source may include.
#pragma once

#include <optional>
#include <string_view>

#include "core/embedded.hpp"

namespace fuselab {

// The files of kernels/ that are built into the program.
std::span<const EmbeddedFile> kernel_sources();

// By the name in an #include line or in StageType::header: a built-in header, or a version of one of the
// user's own. The text stays valid, and is followed by a null character.
std::optional<std::string_view> header_text(std::string_view name);

}  // namespace fuselab
