// Image files. The content decides the format on reading, and the extension on writing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/image.hpp"

namespace fuselab {

// Upright, at the file's own depth, and with no alpha if it is opaque. Errors name the file and the cause.
Image load_image(const std::filesystem::path& path);

// The depth to compute for saving to `path`: `asked`, or else the source's where the format has it. Throws
// for an extension that cannot be written, or a depth that was asked for and that the format lacks.
Depth output_depth(const std::filesystem::path& path, Depth source, std::optional<Depth> asked = {});

// Throws if an image of this size cannot be saved to `path`, so that no work is wasted on it.
void check_output_size(const std::filesystem::path& path, Size size);

// Whether the extension is that of a format that can be written, and whether that format holds alpha.
bool is_writable_format(const std::filesystem::path& path);
bool keeps_alpha(const std::filesystem::path& path);

// The image's depth must be one that output_depth() gives for this path.
void save_image(const Image& image, const std::filesystem::path& path);

struct ImageLibrary {
  std::string name, version, formats;
};
std::vector<ImageLibrary> image_libraries();

}  // namespace fuselab
