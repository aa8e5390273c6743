// What stb_image leaves out of BMP: run lengths and colour profiles.
#pragma once

#include <string>
#include <string_view>

#include "core/file_streams.hpp"
#include "core/geometry.hpp"

namespace fuselab {

// These two need only the start of the file.
bool is_run_length_bmp(std::string_view file);
std::string uncompressed_bmp_header(std::string_view file);

std::string uncompressed_bmp(std::string_view file, Size size);

// Empty if it has none.
std::string bmp_profile(const InputFile& file);

}  // namespace fuselab
