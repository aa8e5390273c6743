// BMP. stb_image reads every kind but the run-length ones, so those are expanded for it first.
#include "io/bmp.hpp"

#include "io/samples.hpp"

namespace fuselab {
namespace {

// Offsets of header fields.
constexpr size_t pixels_start_field = 10, header_length_field = 14, bits_field = 28, compression_field = 30,
                 colour_space_field = 70, profile_start_field = 126, profile_length_field = 130;
constexpr int run_length_8 = 1, run_length_4 = 2;

int read_field(std::string_view file, size_t offset, size_t length = 4) {
  return static_cast<int32_t>(read_integer(file, offset, length, std::endian::little));
}

// Returns rows of one palette index a byte, padded to four bytes as an uncompressed file has them.
std::string expand_runs(std::string_view runs, Size size, bool four_bits) {
  const size_t pitch = round_up(size.width, 4);
  std::string pixels(pitch * size.height, '\0');
  size_t at = 0;
  int64_t x = 0;
  int64_t y = 0;
  const auto next_byte = [&] { return read_field(runs, at++, 1); };
  // Four-bit indices come two to a byte, the high one first.
  const auto put = [&](int byte, int i) {
    const int index = four_bits ? (byte >> (i % 2 == 0 ? 4 : 0)) & 15 : byte;
    if (x < size.width) pixels[y * pitch + x] = static_cast<char>(index);
    ++x;
  };

  enum Escape { end_of_row, end_of_image, move };
  while (y < size.height) {
    const int count = next_byte();
    const int code = next_byte();
    if (count > 0) {
      for (int i = 0; i < count; ++i) put(code, i);
    } else if (code == end_of_row) {
      x = 0;
      ++y;
    } else if (code == end_of_image) {
      break;
    } else if (code == move) {
      x += next_byte();
      y += next_byte();
    } else {  // That many literal pixels, padded to an even number of bytes.
      for (int i = 0, byte = 0; i < code; ++i) {
        if (!four_bits || i % 2 == 0) byte = next_byte();
        put(byte, i);
      }
      at += at % 2;
    }
  }
  return pixels;
}

int compression_of(std::string_view file) {
  return read_field(file, header_length_field) >= 40 ? read_field(file, compression_field) : 0;
}

}  // namespace

bool is_run_length_bmp(std::string_view file) {
  return file.starts_with("BM") &&
         (compression_of(file) == run_length_8 || compression_of(file) == run_length_4);
}

std::string uncompressed_bmp_header(std::string_view file) {
  const size_t pixels_start = read_field(file, pixels_start_field);
  if (pixels_start < compression_field + 4) throw Error("its BMP header is damaged");
  if (pixels_start > file.size()) throw_cut_short();
  std::string header(file.substr(0, pixels_start));
  header[bits_field] = 8;
  header[compression_field] = 0;
  return header;
}

std::string uncompressed_bmp(std::string_view file, Size size) {
  const std::string header = uncompressed_bmp_header(file);
  return header + expand_runs(file.substr(header.size()), size, compression_of(file) == run_length_4);
}

std::string bmp_profile(const InputFile& file) {
  const std::string header = file.bytes_at(0, profile_length_field + 4);
  if (read_field(header, header_length_field) < 124 ||
      header.substr(std::min(colour_space_field, header.size()), 4) != "DEBM") {
    return "";
  }
  return file.bytes_at(header_length_field + read_field(header, profile_start_field),
                       read_field(header, profile_length_field));
}

}  // namespace fuselab
