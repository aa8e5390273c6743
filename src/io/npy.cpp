// NumPy's .npy files: a Python dictionary that describes an array, then the array's bytes.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "core/text.hpp"
#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace fuselab {
namespace {

[[noreturn]] void throw_bad_header() { throw Error("its .npy header is damaged"); }

// The dictionary's text from the value of `key` on.
std::string_view from_value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw_bad_header();
  return trimmed(header.substr(colon + 1));
}

std::vector<int64_t> parse_shape(std::string_view text) {
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos) throw_bad_header();
  text = text.substr(1, text.find(')') - 1);
  std::vector<int64_t> shape;
  while (!(text = trimmed(text)).empty()) {
    const auto result = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (result.ec != std::errc()) throw_bad_header();
    text.remove_prefix(std::min(text.find(','), text.size() - 1) + 1);
  }
  return shape;
}

float from_half(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10) & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

struct Array {
  Size size;
  int channels = 1;
  std::string_view type;  // Such as "f4": a kind, and a size in bytes.
  std::endian order = std::endian::little;
  bool column_major = false;
  std::string_view data;
};

Array parse_array(std::string_view file) {
  const size_t length_bytes = read_integer(file, 6, 1, std::endian::little) == 1 ? 2 : 4;
  const size_t header_end = 8 + length_bytes + read_integer(file, 8, length_bytes, std::endian::little);
  if (header_end > file.size()) throw_cut_short();
  const std::string_view header = file.substr(0, header_end).substr(8 + length_bytes);

  const std::vector<int64_t> shape = parse_shape(from_value_of(header, "shape"));
  if (shape.size() != 2 && (shape.size() != 3 || shape[2] < 1 || shape[2] > 4)) {
    std::vector<std::string> sides(shape.size());
    std::ranges::transform(shape, sides.begin(), [](int64_t side) { return std::to_string(side); });
    throw Error("its shape is (" + joined(sides) +
                "), and must be (H, W), or (H, W, C) with 1 to 4 channels");
  }
  check_image_size(shape[1], shape[0]);

  const std::string_view descr = from_value_of(header, "descr");  // Such as '<f4'.
  if (descr.size() < 5) throw_bad_header();
  return {.size = {static_cast<int>(shape[1]), static_cast<int>(shape[0])},
          .channels = shape.size() == 3 ? static_cast<int>(shape[2]) : 1,
          .type = descr.substr(2, descr.find(descr[0], 2) - 2),
          .order = descr[1] == '>' ? std::endian::big : std::endian::little,
          .column_major = from_value_of(header, "fortran_order").starts_with("True"),
          .data = file.substr(header_end)};
}

template <size_t element_bytes>
Image read_elements(const Array& array, auto from_bits) {
  const size_t width = array.size.width;
  const size_t height = array.size.height;
  if (array.data.size() < width * height * array.channels * element_bytes) throw_cut_short();
  return make_image(array.size, array.channels, [&](int x, int y, int channel) {
    const size_t index =
        array.column_major ? (channel * width + x) * height + y : (y * width + x) * array.channels + channel;
    return from_bits(read_integer(array.data, index * element_bytes, element_bytes, array.order));
  });
}

}  // namespace

Image decode_npy(std::string_view file) {
  const Array array = parse_array(file);
  if (array.type == "u1") return read_elements<1>(array, [](uint8_t bits) { return bits; });
  if (array.type == "u2") return read_elements<2>(array, [](uint16_t bits) { return bits; });
  if (array.type == "f2") return read_elements<2>(array, from_half);
  if (array.type == "f4")
    return read_elements<4>(array, [](uint32_t bits) { return std::bit_cast<float>(bits); });
  if (array.type == "f8") {
    return read_elements<8>(array,
                            [](uint64_t bits) { return static_cast<float>(std::bit_cast<double>(bits)); });
  }
  throw Error("its element type is " + in_quotes(array.type.substr(0, 16)) +
              "; convert it with astype() to uint8, uint16 or float32");
}

std::string encode_npy(const Image& image) {
  const ImageInfo& info = image.info();
  const int channels = channels_of(info);
  std::string header = std::string("{'descr': '<") + (info.depth == Depth::f32 ? "f" : "u") +
                       std::to_string(info.sample_bytes()) + "', 'fortran_order': False, 'shape': (" +
                       std::to_string(info.size.height) + ", " + std::to_string(info.size.width) +
                       (channels == 1 ? "" : ", " + std::to_string(channels)) + "), }";
  // Spaces and a line end pad it, so that the data starts at a multiple of 64 bytes.
  constexpr int prefix_bytes = 10;
  header.resize(round_up(prefix_bytes + static_cast<int>(header.size()) + 1, 64) - prefix_bytes - 1, ' ');
  header += '\n';

  std::string file("\x93NUMPY\x01\x00", 8);
  file += static_cast<char>(header.size() % 256);
  file += static_cast<char>(header.size() / 256);
  file += header;

  const size_t kept_bytes = static_cast<size_t>(channels) * info.sample_bytes();
  file.reserve(file.size() + info.size.area() * kept_bytes);
  for (size_t offset = 0; offset < info.bytes(); offset += info.pixel_bytes()) {
    file.append(image.row<char>(0) + offset, kept_bytes);
  }
  return file;
}

}  // namespace fuselab
