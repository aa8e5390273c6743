// PBM, PGM and PPM, in their text and binary forms, with any maximum.
#include <charconv>

#include "io/codecs.hpp"
#include "io/samples.hpp"

namespace fuselab {
namespace {

class PnmReader {
 public:
  explicit PnmReader(std::string_view file)
      : file_(file),
        is_text_(file[1] <= '3'),
        is_bitmap_(file[1] == '1' || file[1] == '4'),
        channels_(file[1] == '3' || file[1] == '6' ? 3 : 1) {}

  Image read() {
    read_header();
    if (255 % maximum_ == 0)
      return read_pixels([&](int v) { return static_cast<uint8_t>(v * (255 / maximum_)); });
    if (maximum_ == 65535) return read_pixels([](int v) { return static_cast<uint16_t>(v); });
    // No integer depth holds the steps of a maximum such as 1023 exactly.
    return read_pixels([&](int v) { return static_cast<float>(v) / static_cast<float>(maximum_); });
  }

 private:
  void read_header() {
    size_.width = next_number();
    size_.height = next_number();
    check_image_size(size_.width, size_.height);
    if (!is_bitmap_) maximum_ = next_number();
    if (maximum_ < 1 || maximum_ > 65535) {
      throw Error("its maximum is " + std::to_string(maximum_) + ", and must be from 1 to 65535");
    }
    // One space ends the header. A Windows line end counts as one where the file has that byte to spare.
    const bool windows =
        file_.substr(at_).starts_with("\r\n") && file_.size() >= at_ + 2 + least_pixel_bytes();
    at_ += windows ? 2 : 1;
    if (file_.size() < at_ + least_pixel_bytes()) throw_cut_short();
  }

  [[nodiscard]] size_t sample_bytes() const { return !is_text_ && maximum_ > 255 ? 2 : 1; }

  [[nodiscard]] size_t least_pixel_bytes() const {
    if (is_bitmap_ && !is_text_) return static_cast<size_t>(divide_up(size_.width, 8)) * size_.height;
    return size_.area() * channels_ * sample_bytes();
  }

  Image read_pixels(auto convert) {
    return make_image(size_, channels_, [&](int x, int /*y*/, int /*channel*/) {
      const int value = is_bitmap_ ? 1 - next_bit(x) : next_sample();  // In a bitmap, 1 is black.
      if (value < 0 || value > maximum_)
        throw Error("it holds a sample outside 0 to " + std::to_string(maximum_));
      return convert(value);
    });
  }

  void skip_spaces_and_comments() {
    while ((at_ = file_.find_first_not_of(" \t\r\n\v\f", at_)) < file_.size() && file_[at_] == '#') {
      at_ = file_.find_first_of("\r\n", at_);
    }
    if (at_ >= file_.size()) throw_cut_short();
  }

  int next_number() {
    skip_spaces_and_comments();
    int number = 0;
    const auto [end, error] = std::from_chars(file_.data() + at_, file_.data() + file_.size(), number);
    if (error != std::errc()) throw Error("the PNM data has no valid number at byte " + std::to_string(at_));
    at_ = end - file_.data();
    return number;
  }

  int next_sample() {
    if (is_text_) return next_number();
    at_ += sample_bytes();
    return static_cast<int>(read_integer(file_, at_ - sample_bytes(), sample_bytes(), std::endian::big));
  }

  int next_bit(int x) {
    if (is_text_) {
      skip_spaces_and_comments();
      return file_[at_++] - '0';
    }
    if (x % 8 == 0) ++at_;  // Each row starts on a new byte.
    return (static_cast<uint8_t>(file_[at_ - 1]) >> (7 - x % 8)) & 1;
  }

  std::string_view file_;
  bool is_text_, is_bitmap_;
  int channels_;
  size_t at_ = 2;
  Size size_;
  int maximum_ = 1;
};

}  // namespace

Image decode_pnm(std::string_view file) { return PnmReader(file).read(); }

}  // namespace fuselab
