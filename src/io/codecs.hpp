// The decoder and encoder of each format, from and to a whole file's bytes. For this layer only.
// Their errors give the cause; image_file.cpp adds the file's name.
#pragma once

#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/image.hpp"

namespace fuselab {

Image decode_png(std::string_view file);
std::string encode_png(const Image& image);
std::string libpng_version();

Image decode_jpeg(std::string_view file);
std::string encode_jpeg(const Image& image);
std::string libjpeg_version();

Image decode_npy(std::string_view file);
std::string encode_npy(const Image& image);

Image decode_pnm(std::string_view file);
Image decode_bmp(std::string_view file);

// BMP without run lengths, TGA, GIF, PSD and Radiance HDR.
Image decode_with_stb(std::string_view file);

[[noreturn]] inline void throw_cut_short() { throw Error("the file is cut short"); }

// Refuses, before any allocation, a header that claims more than the file could hold.
inline void check_file_can_hold(int64_t amount, int64_t most_for_each_byte, std::string_view file) {
  if (amount / most_for_each_byte > std::ssize(file)) throw_cut_short();
}

// In pixels a byte: more than GIF's LZW or any run-length coding reaches.
constexpr int best_compression = 4096;

}  // namespace fuselab
