// BMP, TGA, GIF, PSD and Radiance HDR, through stb_image.
// That library pads a short file with zeros, so it reads through callbacks that throw at the end instead.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "io/codecs.hpp"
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
  std::string_view rest;
  const char* read_ahead_buffer = nullptr;  // Where the first read went.
};

int read_bytes(void* user, char* out, int wanted) {
  auto& source = *static_cast<Source*>(user);
  if (source.read_ahead_buffer == nullptr) source.read_ahead_buffer = out;
  // Reading ahead needs one byte, and any other read needs all that it asks for.
  const int needed = out == source.read_ahead_buffer ? 1 : wanted;
  if (std::ssize(source.rest) < needed) throw_cut_short();
  const size_t count = source.rest.copy(out, wanted);
  source.rest.remove_prefix(count);
  return static_cast<int>(count);
}

void skip_bytes(void* user, int count) {
  std::string_view& rest = static_cast<Source*>(user)->rest;
  rest.remove_prefix(std::min<size_t>(count, rest.size()));
}

// Never admitting the end makes the library read on, and so reach the error above.
constexpr stbi_io_callbacks callbacks{read_bytes, skip_bytes, [](void*) { return 0; }};

template <class Sample>
Image load(std::string_view file,
           Sample* (*load_samples)(const stbi_io_callbacks*, void*, int*, int*, int*, int)) {
  Source source{file};
  Size size;
  int channels = 0;
  const Sample* samples = load_samples(&callbacks, &source, &size.width, &size.height, &channels, 0);
  if (samples == nullptr) {
    const char* reason = stbi_failure_reason();
    throw Error(std::string("the image is damaged or unsupported (") + (reason != nullptr ? reason : "") +
                ")");
  }
  return make_image(size, channels, [&](int, int, int) { return *samples++; }, std::is_same_v<Sample, float>);
}

}  // namespace

Image decode_with_stb(std::string_view file) {
  const Allocations allocations;
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const int length = static_cast<int>(std::min<size_t>(file.size(), std::numeric_limits<int>::max()));
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(bytes, length, &width, &height, nullptr) == 0) {
    throw Error(
        "it is no image that Fuselab reads, or its header is damaged; the formats are PNG, JPEG, BMP, TGA, "
        "GIF, "
        "PSD, PNM, Radiance HDR and .npy");
  }
  check_image_size(width, std::abs(int64_t{height}));  // A BMP with its top row first has a negative height.
  check_file_can_hold(int64_t{width} * std::abs(height), best_compression, file);

  if (stbi_is_hdr_from_memory(bytes, length) != 0) return load(file, stbi_loadf_from_callbacks);
  if (stbi_is_16_bit_from_memory(bytes, length) != 0) return load(file, stbi_load_16_from_callbacks);
  return load(file, stbi_load_from_callbacks);
}

}  // namespace fuselab
