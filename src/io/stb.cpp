// BMP, TGA, GIF, PSD and Radiance HDR, through stb_image.
// That library pads a short file with zeros, so it reads through callbacks that throw at the end instead.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "io/bmp.hpp"
#include "io/samples.hpp"

namespace fuselab {
namespace {

// All that the library allocates for one file. It is freed together, so an exception leaks nothing.
class Allocations {
 public:
  Allocations() { current = this; }
  ~Allocations() {
    for (void* block : blocks_) std::free(block);
    current = nullptr;
  }
  Allocations(const Allocations&) = delete;
  Allocations& operator=(const Allocations&) = delete;

  static void* allocate(size_t bytes) { return current->blocks_.emplace_back() = std::calloc(bytes, 1); }

  static void* resize(const void* old_block, size_t old_bytes, size_t bytes) {
    void* block = allocate(bytes);
    if (block != nullptr && old_block != nullptr) std::memcpy(block, old_block, std::min(old_bytes, bytes));
    return block;
  }

 private:
  static inline thread_local Allocations* current = nullptr;
  std::vector<void*> blocks_;
};

}  // namespace
}  // namespace fuselab

#define STBI_MALLOC(bytes) fuselab::Allocations::allocate(bytes)
#define STBI_REALLOC_SIZED(block, old_bytes, bytes) fuselab::Allocations::resize(block, old_bytes, bytes)
#define STBI_FREE(block) static_cast<void>(block)
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_ONLY_GIF
#define STBI_ONLY_PSD
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__  // The linter is for this project's code.
#define STB_IMAGE_IMPLEMENTATION
#endif
#include <stb_image.h>

namespace fuselab {
namespace {

struct Source {
  InputFile& file;
  const char* read_ahead_buffer = nullptr;  // Where the first read went.
};

int read_bytes(void* user, char* out, int wanted) {
  auto& source = *static_cast<Source*>(user);
  if (source.read_ahead_buffer == nullptr) source.read_ahead_buffer = out;
  // Reading ahead needs one byte, and any other read needs all that it asks for.
  const int needed = out == source.read_ahead_buffer ? 1 : wanted;
  const auto count = static_cast<int>(source.file.read_some(out, wanted));
  if (count < needed) throw_cut_short();
  return count;
}

void skip_bytes(void* user, int count) {
  InputFile& file = static_cast<Source*>(user)->file;
  file.seek(file.position() + std::min<uint64_t>(count, file.remaining()));
}

// Never admitting the end makes the library read on, and so reach the error above.
constexpr stbi_io_callbacks callbacks{read_bytes, skip_bytes, [](void*) { return 0; }};

struct GifFrames {
  int count = 0;
  int64_t first_area = 0;
};

// Walks over the blocks of a GIF, without unpacking any.
GifFrames find_gif_frames(InputFile& file) {
  const auto next = [&](size_t length) {
    uint64_t value = 0;
    read_exactly(file, &value, length);
    return static_cast<int64_t>(value);
  };
  const auto skip = [&](int64_t count) { file.seek(file.position() + count); };
  const auto palette_bytes = [](int64_t flags) { return (flags & 0x80) != 0 ? 6 << (flags & 7) : 0; };

  GifFrames frames;
  file.seek(10);
  skip(2 + palette_bytes(next(1)));
  while (file.peek() == '!' || file.peek() == ',') {
    if (next(1) == ',') {
      skip(4);  // Its place.
      const int64_t area = next(2) * next(2);
      if (frames.count++ == 0) frames.first_area = area;
      skip(palette_bytes(next(1)));
    }
    skip(1);  // An extension's kind, or a frame's code size.
    while (const int64_t length = next(1)) skip(length);
  }
  return frames;
}

// It is one of the numbered resources that follow the header and the palette.
std::string psd_profile(const InputFile& file) {
  constexpr uint64_t profile_resource = 1039, palette_field = 26;
  const auto number = [&](uint64_t at, size_t length) {
    return read_integer(file, at, length, std::endian::big);
  };
  uint64_t at = palette_field + 4 + number(palette_field, 4) + 4;
  while (file.bytes_at(at, 4) == "8BIM") {
    const uint64_t length_field =
        at + 6 + (number(at + 6, 1) + 2) / 2 * 2;  // After a name, padded to be even.
    const uint64_t length = number(length_field, 4);
    if (number(at + 4, 2) == profile_resource) return file.bytes_at(length_field + 4, length);
    at = length_field + 4 + length + length % 2;
  }
  return "";
}

class StbDecoder : public Decoder {
 public:
  explicit StbDecoder(InputFile& file) : file_(file) {
    constexpr size_t longest_header = size_t{1} << 18;
    const std::string start = file.bytes_at(0, longest_header);
    has_runs_ = is_run_length_bmp(start);
    describe(has_runs_ ? uncompressed_bmp_header(start) : start);

    // In pixels a byte. A run-length BMP may skip pixels, and a GIF's frame may be a corner of the image.
    constexpr int best_run_length = 128, best_lzw = 4096;
    const int64_t area = header.info.size.area();
    if (start.starts_with("GIF8")) {
      check_file_can_hold(area, best_lzw, file);
      const GifFrames frames = find_gif_frames(file);
      if (area > std::max(largest_blank_image, 2 * frames.first_area)) {
        throw Error("its header claims an image far larger than its first frame");
      }
      header.has_more_frames = frames.count > 1;
    } else {
      check_file_can_hold(area - (has_runs_ ? largest_blank_image : 0), best_run_length, file);
    }
    if (start.starts_with("BM")) header.profile = bmp_profile(file);
    if (start.starts_with("8BPS")) header.profile = psd_profile(file);
    header.need = {"its format is decoded in one piece", 2 * header.bytes()};
  }

  void read_row(int y, std::byte* row) override { read_row_of_whole(y, row); }

  void read_all(std::byte* rows) override {
    std::optional<InputFile> expanded;
    if (has_runs_) {
      expanded.emplace(InputFile::Bytes{uncompressed_bmp(file_.bytes_at(0, file_.size()), header.info.size)});
    }
    InputFile& file = expanded ? *expanded : file_;
    switch (header.info.depth) {
      case Depth::u8: return load(file, stbi_load_from_callbacks, rows);
      case Depth::u16: return load(file, stbi_load_16_from_callbacks, rows);
      case Depth::f32: return load(file, stbi_loadf_from_callbacks, rows);
    }
  }

 private:
  void describe(std::string_view start) {
    const Allocations allocations;
    const auto* bytes = reinterpret_cast<const stbi_uc*>(start.data());
    const auto length = static_cast<int>(start.size());
    Size size;
    int channels = 0;
    if (stbi_info_from_memory(bytes, length, &size.width, &size.height, &channels) == 0) {
      throw Error(
          "it is no image that Fuselab reads, or its header is damaged; the formats are PNG, JPEG, TIFF, "
          "WebP, "
          "OpenEXR, Radiance HDR, BMP, TGA, GIF, PSD, PNM, PFM and .npy");
    }
    check_image_size(size.width, std::abs(int64_t{size.height}));
    size.height = std::abs(size.height);  // It is negative in a BMP with its top row first.
    const bool is_hdr = stbi_is_hdr_from_memory(bytes, length) != 0;
    const Depth integer_depth = stbi_is_16_bit_from_memory(bytes, length) != 0 ? Depth::u16 : Depth::u8;
    header.info = {size, layout_for(channels), is_hdr ? Depth::f32 : integer_depth, is_hdr};
    if (size.area() * channels * header.info.sample_bytes() > std::numeric_limits<int>::max()) {
      throw Error("it is too large: its format is read up to 2 GiB of samples; convert it to TIFF");
    }
  }

  template <class Sample>
  void load(InputFile& file, Sample* (*load_samples)(const stbi_io_callbacks*, void*, int*, int*, int*, int),
            std::byte* rows) const {
    const Allocations allocations;
    file.seek(0);
    Source source{file};
    Size size;
    int stored_channels = 0;
    const int channels = channels_of(header.info);
    const Sample* samples =
        load_samples(&callbacks, &source, &size.width, &size.height, &stored_channels, channels);
    if (samples == nullptr || size != header.info.size) {
      const char* reason = stbi_failure_reason();
      throw Error(std::string("the image is damaged or unsupported (") + (reason != nullptr ? reason : "") +
                  ")");
    }
    const size_t row_samples = static_cast<size_t>(size.width) * channels;
    for (int y = 0; y < size.height; ++y, rows += header.row_bytes()) {
      std::memcpy(rows, samples + y * row_samples, row_samples * sizeof(Sample));
      add_filler(header.info, rows);
    }
  }

  InputFile& file_;
  bool has_runs_ = false;
};

}  // namespace

std::unique_ptr<Decoder> stb_decoder(InputFile& file) { return std::make_unique<StbDecoder>(file); }

}  // namespace fuselab
