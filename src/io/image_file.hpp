// Image files. The content decides the format on reading, and the extension on writing.
#pragma once

#include <filesystem>
#include <optional>

#include "core/image.hpp"

namespace fuselab {

// Upright, at the file's own depth, and with no alpha if it is opaque. Errors name the file and the cause.
Image load_image(const std::filesystem::path& path);

// The depth to compute for saving to `path`: `asked`, or else the source's where the format has it. Throws for
// an extension that cannot be written, or a depth that was asked for and that the format lacks.
Depth output_depth(const std::filesystem::path& path, Depth source, std::optional<Depth> asked = {});

// The image's depth must be one that output_depth() gives for this path.
void save_image(const Image& image, const std::filesystem::path& path);

}  // namespace fuselab
