// NumPy's .npy files: a Python dictionary that describes an array, then the array's bytes.
#include <algorithm>
#include <charconv>
#include <vector>

#include "core/text.hpp"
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

// The dictionary. The file is left at the first element.
std::string read_dictionary(InputFile& file) {
  constexpr size_t longest = size_t{1} << 16;
  const size_t length_bytes = read_integer(file, 6, 1, std::endian::little) == 1 ? 2 : 4;
  const size_t length = read_integer(file, 8, length_bytes, std::endian::little);
  if (length > longest) throw_bad_header();
  std::string dictionary(length, '\0');
  file.seek(8 + length_bytes);
  read_exactly(file, dictionary.data(), length);
  return dictionary;
}

class NpyDecoder : public Decoder {
 public:
  explicit NpyDecoder(InputFile& file) : file_(file) {
    const std::string dictionary = read_dictionary(file);
    read_shape(from_value_of(dictionary, "shape"));
    read_type(from_value_of(dictionary, "descr"));
    row_elements_ = static_cast<size_t>(header.info.size.width) * channels_of(header.info);
    const uint64_t bytes = row_elements_ * header.info.size.height * element_bytes_;
    if (file.remaining() < bytes) throw_cut_short();
    is_column_major_ = from_value_of(dictionary, "fortran_order").starts_with("True");
    if (is_column_major_) header.need = {"it is stored column by column, in Fortran order", bytes};
  }

  void read_row(int y, std::byte* row) override {
    elements_.resize(row_elements_ * element_bytes_);
    is_column_major_ ? gather_row(y) : read_exactly(file_, elements_.data(), elements_.size());
    if (is_big_endian_) swap_bytes(elements_.data(), row_elements_, element_bytes_);
    if (type_ == "f2") {
      convert<uint16_t>(row, from_half);
    } else if (type_ == "f8") {
      convert<double>(row, [](double value) { return static_cast<float>(value); });
    } else if (type_ == "b1") {
      convert<uint8_t>(row, [](uint8_t value) -> uint8_t { return value != 0 ? 255 : 0; });
    } else {
      std::memcpy(row, elements_.data(), elements_.size());
    }
    add_filler(header.info, row);
  }

 private:
  void read_shape(std::string_view text) {
    const std::vector<int64_t> shape = parse_shape(text);
    if (shape.size() != 2 && (shape.size() != 3 || shape[2] < 1 || shape[2] > 4)) {
      std::vector<std::string> sides(shape.size());
      std::ranges::transform(shape, sides.begin(), [](int64_t side) { return std::to_string(side); });
      throw Error("its shape is (" + joined(sides) +
                  "), and must be (H, W), or (H, W, C) with 1 to 4 channels");
    }
    check_image_size(shape[1], shape[0]);
    header.info.size = {static_cast<int>(shape[1]), static_cast<int>(shape[0])};
    header.info.layout = layout_for(shape.size() == 3 ? static_cast<int>(shape[2]) : 1);
  }

  // Such as '<f4': a byte order, a kind, and a size in bytes.
  void read_type(std::string_view text) {
    if (text.size() < 5) throw_bad_header();
    is_big_endian_ = text[1] == '>';
    type_ = text.substr(2, std::min<size_t>(text.find(text[0], 2) - 2, 16));
    if (type_ == "u1" || type_ == "b1") {
      header.info.depth = Depth::u8;
    } else if (type_ == "u2") {
      header.info.depth = Depth::u16;
    } else if (type_ == "f2" || type_ == "f4" || type_ == "f8") {
      header.info.depth = Depth::f32;
    } else {
      std::ranges::replace_if(type_, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
      throw Error("its element type is " + in_quotes(type_) +
                  "; convert it with astype() to uint8, uint16 or float32");
    }
    element_bytes_ = type_[1] - '0';
  }

  void gather_row(int y) {
    if (y == 0) {
      columns_.resize(header.need.bytes);
      read_exactly(file_, columns_.data(), columns_.size());
    }
    const size_t channels = channels_of(header.info);
    const auto [width, height] = header.info.size;
    for (size_t i = 0; i < row_elements_; ++i) {
      const size_t index = (i % channels * width + i / channels) * height + y;
      std::memcpy(&elements_[i * element_bytes_], &columns_[index * element_bytes_], element_bytes_);
    }
  }

  template <class Element>
  void convert(std::byte* row, auto to_sample) const {
    const auto* elements = reinterpret_cast<const Element*>(elements_.data());
    std::transform(elements, elements + row_elements_, reinterpret_cast<decltype(to_sample(*elements))*>(row),
                   to_sample);
  }

  InputFile& file_;
  std::string type_;
  size_t element_bytes_ = 0, row_elements_ = 0;
  bool is_big_endian_ = false, is_column_major_ = false;
  std::vector<std::byte> elements_, columns_;
};

class NpyEncoder : public Encoder {
 public:
  NpyEncoder(OutputFile& file, const PackedImage& image) : file_(file), row_bytes_(image.row_bytes()) {
    std::string header = std::string("{'descr': '<") + (image.depth == Depth::f32 ? "f" : "u") +
                         std::to_string(image.sample_bytes()) + "', 'fortran_order': False, 'shape': (" +
                         std::to_string(image.size.height) + ", " + std::to_string(image.size.width) +
                         (image.channels == 1 ? "" : ", " + std::to_string(image.channels)) + "), }";
    // Spaces and a line end pad it, so that the data starts at a multiple of 64 bytes.
    constexpr int prefix_bytes = 10;
    header.resize(round_up(prefix_bytes + static_cast<int>(header.size()) + 1, 64) - prefix_bytes - 1, ' ');
    header += '\n';
    const auto length = static_cast<uint16_t>(header.size());
    file.write(std::string("\x93NUMPY\x01\x00", 8).append(as_text(&length, sizeof length)) + header);
  }

  void write_row(int /*y*/, std::byte* row) override { file_.write(as_text(row, row_bytes_)); }

 private:
  OutputFile& file_;
  size_t row_bytes_;
};

}  // namespace

std::unique_ptr<Decoder> npy_decoder(InputFile& file) { return std::make_unique<NpyDecoder>(file); }

std::unique_ptr<Encoder> npy_encoder(OutputFile& file, const PackedImage& image) {
  return std::make_unique<NpyEncoder>(file, image);
}

}  // namespace fuselab
