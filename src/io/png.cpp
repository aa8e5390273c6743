// PNG, through libpng. Its error callback throws, which unwinds through the library as its longjmp would.
#include <png.h>

#include <cstring>
#include <new>

#include "io/codecs.hpp"
#include "io/orientation.hpp"
#include "io/samples.hpp"

namespace fuselab {
namespace {

[[noreturn]] void throw_error(png_structp /*png*/, png_const_charp message) {
  throw Error(std::string("the PNG data is damaged (") + message + ")");
}

// Warnings concern metadata, such as the slightly wrong sRGB profile that many editors embed.
void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

void take_bytes(png_structp png, png_bytep out, size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) throw_cut_short();
  std::memcpy(out, rest.data(), count);
  rest.remove_prefix(count);
}

void append_bytes(png_structp png, png_bytep bytes, size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(bytes), count);
}

class PngHandles {
 public:
  enum Direction { reading, writing };

  explicit PngHandles(Direction direction)
      : png((direction == reading ? png_create_read_struct : png_create_write_struct)(
            PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning)),
        header(png_create_info_struct(png)),
        direction_(direction) {
    if (png == nullptr) throw std::bad_alloc();
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // check_image_size() has the say.
  }
  ~PngHandles() {
    if (direction_ == reading) {
      png_destroy_read_struct(&png, &header, nullptr);
    } else {
      png_destroy_write_struct(&png, &header);
    }
  }
  PngHandles(const PngHandles&) = delete;
  PngHandles& operator=(const PngHandles&) = delete;

  png_structp png;
  png_infop header;

 private:
  Direction direction_;
};

Size checked_size(png_structp png, png_infop header, std::string_view file) {
  const png_uint_32 width = png_get_image_width(png, header);
  const png_uint_32 height = png_get_image_height(png, header);
  check_image_size(width, height);
  constexpr int best_deflate_ratio = 1032;
  check_file_can_hold(static_cast<int64_t>(png_get_rowbytes(png, header) * height), best_deflate_ratio, file);
  return {static_cast<int>(width), static_cast<int>(height)};
}

int orientation_of(png_structp png, png_infop header) {
  png_uint_32 length = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, header, &length, &exif) == 0) return 1;
  return exif_orientation({reinterpret_cast<const char*>(exif), length});
}

}  // namespace

Image decode_png(std::string_view file) {
  const PngHandles handles(PngHandles::reading);
  png_structp png = handles.png;
  png_infop header = handles.header;
  std::string_view rest = file;
  png_set_read_fn(png, &rest, take_bytes);
  png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  png_read_info(png, header);

  const int colour_type = png_get_color_type(png, header);
  const bool colour = (colour_type & PNG_COLOR_MASK_COLOR) != 0;
  const bool alpha =
      (colour_type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, header, PNG_INFO_tRNS) != 0;
  const Depth depth = png_get_bit_depth(png, header) == 16 ? Depth::u16 : Depth::u8;
  Image image({checked_size(png, header, file), layout_of(colour ? 3 : 1, alpha), depth});

  png_set_expand(png);  // Palettes, depths below 8, and a transparent colour.
  png_set_swap(png);    // PNG is big-endian.
  if (colour && !alpha) png_set_filler(png, 0xFFFF, PNG_FILLER_AFTER);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, header);
  if (png_get_rowbytes(png, header) != image.info().row_bytes()) png_error(png, "unexpected row length");

  for (int pass = 0; pass < passes; ++pass) {
    for (int y = 0; y < image.size().height; ++y) png_read_row(png, image.row<png_byte>(y), nullptr);
  }
  png_read_end(png, header);
  return turned_upright(std::move(image), orientation_of(png, header));
}

std::string encode_png(const Image& image) {
  const PngHandles handles(PngHandles::writing);
  png_structp png = handles.png;
  std::string file;
  png_set_write_fn(png, &file, append_bytes, [](png_structp) {});

  const ImageInfo& info = image.info();
  const int colour_type = (info.colour_channels() == 3 ? PNG_COLOR_MASK_COLOR : 0) |
                          (info.has_alpha() ? PNG_COLOR_MASK_ALPHA : 0);
  png_set_IHDR(png, handles.header, info.size.width, info.size.height, 8 * info.sample_bytes(), colour_type,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_compression_level(png, 3);  // On photos, higher levels take far longer and save little.
  png_write_info(png, handles.header);

  png_set_swap(png);
  if (info.layout == Layout::rgb) png_set_filler(png, 0, PNG_FILLER_AFTER);
  for (int y = 0; y < info.size.height; ++y) png_write_row(png, image.row<png_byte>(y));
  png_write_end(png, nullptr);
  return file;
}

std::string libpng_version() { return png_get_libpng_ver(nullptr); }

}  // namespace fuselab
