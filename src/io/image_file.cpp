// Recognises formats, and hands each file to its codec.
#include "io/image_file.hpp"

#include <algorithm>
#include <array>
#include <new>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "io/codecs.hpp"

namespace fuselab {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

struct Reader {
  std::string_view signature;
  Image (*decode)(std::string_view file);
};

constexpr auto readers = std::to_array<Reader>({
    {"\x89PNG", decode_png},
    {"\xFF\xD8\xFF", decode_jpeg},
    {"\x93NUMPY", decode_npy},
    {"BM", decode_bmp},
    {"P1", decode_pnm},
    {"P2", decode_pnm},
    {"P3", decode_pnm},
    {"P4", decode_pnm},
    {"P5", decode_pnm},
    {"P6", decode_pnm},
});

// Formats that are recognised only so that the refusal can name them.
struct Unsupported {
  size_t offset;
  std::string_view signature, name;
};

constexpr auto unsupported = std::to_array<Unsupported>({
    {4, "ftyphei", "HEIC"},
    {4, "ftyphev", "HEIC"},
    {4, "ftypmif1", "HEIC or AVIF"},
    {4, "ftypavi", "AVIF"},
    {4, "ftypcrx", "camera raw"},
    {0, "II*\0\x10\0\0\0CR"sv, "camera raw"},
    {0, "FUJIFILMCCD-RAW", "camera raw"},
    {0, "IIRO", "camera raw"},
    {0, "IIU\0"sv, "camera raw"},
    {0, "II*\0"sv, "TIFF"},
    {0, "MM\0*"sv, "TIFF"},
    {0, "II+\0"sv, "TIFF"},
    {0, "MM\0+"sv, "TIFF"},
    {8, "WEBP", "WebP"},
    {0, "v/1\x01", "OpenEXR"},
    {0, "\xFF\x0A", "JPEG XL"},
    {4, "JXL ", "JPEG XL"},
    {4, "jP  ", "JPEG 2000"},
    {0, "%PDF", "PDF"},
    {0, "PF\n", "PFM"},
    {0, "Pf\n", "PFM"},
    {0, "P7\n", "PAM"},
});

// Most raw files are TIFF inside, and only their extension tells them apart.
constexpr std::array raw_extensions{".arw"sv, ".cr2"sv, ".dng"sv, ".nef"sv, ".nrw"sv, ".pef"sv, ".srw"sv};

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

// Empty for any other format.
std::string_view unsupported_format(std::string_view file, const fs::path& path) {
  for (const auto& [offset, signature, name] : unsupported) {
    if (file.size() < offset || !file.substr(offset).starts_with(signature)) continue;
    const bool is_raw = name == "TIFF" && std::ranges::count(raw_extensions, extension_of(path)) > 0;
    return is_raw ? "camera raw" : name;
  }
  const std::string_view start = file.substr(0, 1024);
  const bool is_markup = start.substr(0, 8).find('<') != std::string_view::npos;
  return is_markup && start.find("<svg") != std::string_view::npos ? "SVG" : "";
}

Image decode(std::string_view file, const fs::path& path) {
  if (file.empty()) throw Error("the file is empty");
  for (const Reader& reader : readers) {
    if (file.starts_with(reader.signature)) return reader.decode(file);
  }
  if (const std::string_view name = unsupported_format(file, path); !name.empty()) {
    throw Error("Fuselab does not read " + std::string(name) + " files; convert it to " +
                (name == "OpenEXR" || name == "PFM" ? "Radiance HDR or .npy" : "PNG or JPEG"));
  }
  return decode_with_stb(file);
}

struct Writer {
  std::string_view extension, name;
  Depth deepest;
  int longest_side;
  bool has_alpha;
  std::string (*encode)(const Image& image);
};

constexpr auto writers = std::to_array<Writer>({
    {".png", "PNG", Depth::u16, max_image_side, true, encode_png},
    {".jpg", "JPEG", Depth::u8, 65500, false, encode_jpeg},
    {".jpeg", "JPEG", Depth::u8, 65500, false, encode_jpeg},
    {".npy", ".npy", Depth::f32, max_image_side, true, encode_npy},
});

const Writer* find_writer(const fs::path& path) {
  const std::string extension = extension_of(path);
  const auto* const found = std::ranges::find(writers, extension, &Writer::extension);
  return found == writers.end() ? nullptr : found;
}

[[noreturn]] void refuse_to_write(const fs::path& path, const std::string& cause) {
  throw Error("cannot write " + path.string() + ": " + cause);
}

const Writer& writer_for(const fs::path& path) {
  const Writer* writer = find_writer(path);
  if (writer == nullptr)
    refuse_to_write(path, "the extension picks the format, and must be .png, .jpg or .npy");
  return *writer;
}

std::string bits_of(Depth depth) { return std::to_string(8 << static_cast<int>(depth)); }

}  // namespace

Image load_image(const fs::path& path) {
  const std::string file = read_file(path);
  try {
    Image image = decode(file, path);
    image.drop_alpha_if_opaque();
    return image;
  } catch (const Error& error) {
    throw Error("cannot read " + path.string() + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw Error("cannot read " + path.string() + ": there is not enough memory for an image of its size");
  }
}

Depth output_depth(const fs::path& path, Depth source, std::optional<Depth> asked) {
  const Writer& writer = writer_for(path);
  if (asked && *asked > writer.deepest) {
    refuse_to_write(path, std::string(writer.name) + " holds at most " + bits_of(writer.deepest) +
                              " bits a sample, not " + bits_of(*asked) + "; use " +
                              (*asked == Depth::u16 ? ".png or .npy" : ".npy"));
  }
  // An array is for further computing, so it keeps the exact result.
  return asked.value_or(writer.extension == ".npy" ? Depth::f32 : std::min(source, writer.deepest));
}

void check_output_size(const fs::path& path, Size size) {
  const Writer& writer = writer_for(path);
  if (std::max(size.width, size.height) > writer.longest_side) {
    refuse_to_write(path, std::string(writer.name) + " holds at most " + std::to_string(writer.longest_side) +
                              " pixels a side, and the image is " + format_size(size) + "; use .png");
  }
}

bool is_writable_format(const fs::path& path) { return find_writer(path) != nullptr; }

bool keeps_alpha(const fs::path& path) { return writer_for(path).has_alpha; }

void save_image(const Image& image, const fs::path& path) {
  output_depth(path, image.info().depth, image.info().depth);  // Throws if the format lacks that depth.
  check_output_size(path, image.size());
  std::string file;
  try {
    file = writer_for(path).encode(image);
  } catch (const Error& error) {
    refuse_to_write(path, error.what());
  }
  write_file(path, file);
}

std::vector<ImageLibrary> image_libraries() {
  return {{"libpng", libpng_version(), "PNG"},
          {"libjpeg-turbo", libjpeg_version(), "JPEG"},
          {"stb_image", "built in", "BMP, TGA, GIF, PSD, Radiance HDR"}};
}

}  // namespace fuselab
