// JPEG, through libjpeg-turbo. Its error callback throws, which unwinds through the library.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

// It uses FILE without including <cstdio>.
#include <jpeglib.h>
// Which messages exist depends on the configuration that jpeglib.h brings in.
#include <jerror.h>

#include "io/codecs.hpp"
#include "io/orientation.hpp"
#include "io/samples.hpp"

namespace fuselab {
namespace {

constexpr int quality = 95;
constexpr int exif_marker = JPEG_APP0 + 1;

[[noreturn]] void throw_error(j_common_ptr jpeg) {
  if (jpeg->err->msg_code == JWRN_JPEG_EOF) throw_cut_short();
  std::array<char, JMSG_LENGTH_MAX> message{};
  jpeg->err->format_message(jpeg, message.data());
  throw Error(std::string("the JPEG data is damaged or unsupported (") + message.data() + ")");
}

// Where pixels are lost, libjpeg only warns and makes some up. Its other warnings are harmless.
void throw_if_pixels_are_lost(j_common_ptr jpeg, int /*level*/) {
  switch (jpeg->err->msg_code) {
    case JWRN_JPEG_EOF:
    case JWRN_HIT_MARKER:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_ARITH_BAD_CODE:
    case JWRN_MUST_RESYNC:
    case JWRN_BOGUS_PROGRESSION: throw_error(jpeg);
    default: break;
  }
}

// Owns a jpeg_compress_struct or a jpeg_decompress_struct.
template <class State>
struct JpegHandle {
  JpegHandle() {
    state.err = jpeg_std_error(&errors);
    errors.error_exit = throw_error;
    errors.emit_message = throw_if_pixels_are_lost;
  }
  ~JpegHandle() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }
  JpegHandle(const JpegHandle&) = delete;
  JpegHandle& operator=(const JpegHandle&) = delete;

  jpeg_error_mgr errors{};
  State state{};
};

int orientation_of(const jpeg_decompress_struct& jpeg) {
  constexpr std::string_view label("Exif\0\0", 6);
  for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(label)) return exif_orientation(data.substr(label.size()));
  }
  return 1;
}

// The usual case: the library writes straight into the image.
Image read_plain(jpeg_decompress_struct& jpeg, Size size) {
  const bool grey = jpeg.num_components == 1;
  jpeg.out_color_space = grey ? JCS_GRAYSCALE : JCS_EXT_RGBA;
  Image image({size, grey ? Layout::grey : Layout::rgb, Depth::u8});
  jpeg_start_decompress(&jpeg);
  for (int y = 0; y < size.height; ++y) {
    auto* row = image.row<JSAMPLE>(y);
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  return image;
}

// CMYK and precisions other than 8 bits, converted a row at a time.
template <class Sample, class FileSample>
Image read_converted(jpeg_decompress_struct& jpeg, Size size,
                     JDIMENSION (*read_rows)(j_decompress_ptr, FileSample**, JDIMENSION)) {
  jpeg_start_decompress(&jpeg);
  const size_t components = jpeg.output_components;
  const auto maximum = static_cast<float>((1 << jpeg.data_precision) - 1);
  std::vector<FileSample> samples(components * size.width);
  FileSample* row = samples.data();
  return make_image(size, components == 1 ? 1 : 3, [&](int x, int /*y*/, int channel) {
    if (x == 0 && channel == 0) read_rows(&jpeg, &row, 1);
    const FileSample* pixel = row + x * components;
    float value = pixel[channel] / maximum;
    // CMYK files hold what each ink lets through, as Photoshop writes them and browsers read them.
    if (components == 4) value *= pixel[3] / maximum;
    return static_cast<Sample>(std::lrint(value * std::numeric_limits<Sample>::max()));
  });
}

Image read_pixels(jpeg_decompress_struct& jpeg, Size size) {
  if (jpeg.num_components == 2 || jpeg.num_components > 4) {
    throw Error("it has " + std::to_string(jpeg.num_components) +
                " channels, and is not grey, colour or CMYK");
  }
  if (jpeg.data_precision == 8 && jpeg.num_components != 4) return read_plain(jpeg, size);
  if (jpeg.data_precision <= 8) return read_converted<uint8_t>(jpeg, size, jpeg_read_scanlines);
  if (jpeg.data_precision <= 12) return read_converted<uint16_t>(jpeg, size, jpeg12_read_scanlines);
  return read_converted<uint16_t>(jpeg, size, jpeg16_read_scanlines);
}

// Collects the encoder's output in a string that doubles when it is full.
struct StringDestination : jpeg_destination_mgr {
  StringDestination() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr jpeg) { grow(jpeg); };
    empty_output_buffer = grow;
    term_destination = [](j_compress_ptr) {};
  }

  static boolean grow(j_compress_ptr jpeg) {
    auto& self = *static_cast<StringDestination*>(jpeg->dest);
    const size_t filled = self.bytes.size();
    self.bytes.resize(2 * filled + 4096);
    self.next_output_byte = reinterpret_cast<JOCTET*>(&self.bytes[filled]);
    self.free_in_buffer = self.bytes.size() - filled;
    return TRUE;
  }

  std::string bytes;
};

}  // namespace

Image decode_jpeg(std::string_view file) {
  JpegHandle<jpeg_decompress_struct> handle;
  jpeg_decompress_struct& jpeg = handle.state;
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const JOCTET*>(file.data()), file.size());
  jpeg_save_markers(&jpeg, exif_marker, 0xFFFF);
  jpeg_read_header(&jpeg, TRUE);

  const Size size{static_cast<int>(jpeg.image_width), static_cast<int>(jpeg.image_height)};
  check_image_size(size.width, size.height);
  // Huffman coding spends at least a bit on each block of 8x8 pixels.
  if (jpeg.arith_code == FALSE) check_file_can_hold(size.area(), 64 * 8, file);

  const int orientation = orientation_of(jpeg);
  Image image = read_pixels(jpeg, size);
  jpeg_finish_decompress(&jpeg);
  return turned_upright(std::move(image), orientation);
}

std::string encode_jpeg(const Image& image) {
  const ImageInfo& info = image.info();
  const bool grey = info.colour_channels() == 1;
  StringDestination destination;
  JpegHandle<jpeg_compress_struct> handle;
  jpeg_compress_struct& jpeg = handle.state;
  jpeg_create_compress(&jpeg);
  jpeg.dest = &destination;
  jpeg.image_width = info.size.width;
  jpeg.image_height = info.size.height;
  jpeg.input_components = grey ? 1 : 4;
  jpeg.in_color_space = grey ? JCS_GRAYSCALE : JCS_EXT_RGBX;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  // Colour stays at full resolution, or saving would blur what a filter sharpened.
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;

  jpeg_start_compress(&jpeg, TRUE);
  std::vector<JSAMPLE> samples(info.row_bytes());
  JSAMPLE* row = samples.data();
  for (int y = 0; y < info.size.height; ++y) {
    std::copy_n(image.row<JSAMPLE>(y), samples.size(), row);
    if (info.layout == Layout::grey_alpha) {
      for (size_t x = 0; 2 * x < samples.size(); ++x) row[x] = row[2 * x];
    }
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  destination.bytes.resize(destination.bytes.size() - destination.free_in_buffer);
  return std::move(destination.bytes);
}

std::string libjpeg_version() {
  constexpr int version = LIBJPEG_TURBO_VERSION_NUMBER;
  return std::to_string(version / 1000000) + "." + std::to_string(version / 1000 % 1000) + "." +
         std::to_string(version % 1000);
}

}  // namespace fuselab
