// Checks the caller's buffers, deals out scratch memory, and queues a kernel.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>
#include <initializer_list>

#include "lib/gpu/arguments.hpp"

namespace kernels {

inline bool operator==(Extent a, Extent b) { return a.width == b.width && a.height == b.height; }

inline bool is_possible(Extent size) {
  return size.width > 0 && size.height > 0 && size.width <= 1 << 20 && size.height <= 1 << 20 &&
         std::int64_t{size.width} * size.height <= std::int64_t{1} << 31;
}

// One of the caller's images.
struct Rows {
  const void* data;
  std::size_t pitch, pixel_bytes;
  Extent size;

  // Kernels move four pixels at a time, so a row ends after a multiple of four.
  [[nodiscard]] std::size_t used_bytes() const { return (size.width + 3) / 4 * 4 * pixel_bytes; }
  [[nodiscard]] std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(data); }
  [[nodiscard]] std::uintptr_t end() const { return begin() + pitch * (size.height - 1) + used_bytes(); }

  [[nodiscard]] const char* problem() const {
    const std::size_t alignment = pixel_bytes < 4 ? 4 * pixel_bytes : 16;
    if (data == nullptr) return "an image's pointer is null";
    if (begin() % alignment != 0) return "an image's pointer is not aligned";
    if (pitch < used_bytes()) return "a pitch is less than a row, rounded up to four pixels";
    if (pitch % alignment != 0) return "a pitch is not aligned";
    if (pitch >> 31 != 0 || pitch / pixel_bytes * size.height >> 32 != 0) return "a pitch is too large";
    return nullptr;
  }
};

// The outputs are the last so many.
inline const char* problem_with(std::initializer_list<Rows> images, int outputs) {
  for (const Rows& image : images) {
    if (const char* problem = image.problem()) return problem;
  }
  for (const Rows* output = images.end() - outputs; output != images.end(); ++output) {
    for (const Rows* other = images.begin(); other != output; ++other) {
      if (other->begin() < output->end() && output->begin() < other->end())
        return "an output overlaps another image";
    }
  }
  return nullptr;
}

inline const char* problem_with(Scratch scratch, std::size_t needed) {
  if (needed == 0) return nullptr;
  if (scratch.data == nullptr || scratch.bytes < needed)
    return "the scratch memory is less than scratch_bytes()";
  return reinterpret_cast<std::uintptr_t>(scratch.data) % 16 != 0 ? "the scratch memory is not aligned"
                                                                  : nullptr;
}

template <class Sample>
Buffer buffer_of(Pitched<Sample> image) {
  return {const_cast<char*>(reinterpret_cast<const char*>(image.data)), 0, static_cast<int>(image.pitch)};
}

// Where float planes lie in the scratch memory.
struct PlanesPlace {
  std::size_t offset;
  Extent size;

  [[nodiscard]] int row_bytes() const { return (size.width + 31) / 32 * 32 * 4; }
  [[nodiscard]] long long plane_bytes() const { return static_cast<long long>(row_bytes()) * size.height; }
  [[nodiscard]] Buffer in(Scratch scratch) const {
    return {static_cast<char*>(scratch.data) + offset, plane_bytes(), row_bytes()};
  }
};

struct ScratchLayout {
  std::size_t bytes = 0;

  std::size_t take(std::size_t count) {
    const std::size_t offset = bytes;
    bytes += (count + 255) / 256 * 256;
    return offset;
  }
  PlanesPlace planes(Extent size, int channels) {
    return {take(channels * PlanesPlace{0, size}.plane_bytes()), size};
  }
};

// Values that the lab worked out, and that no parameter changes.
template <class T, class Word, int Count>
void fill(T& target, const Word (&words)[Count]) {
  static_assert(sizeof target == sizeof words);
  std::memcpy(static_cast<void*>(&target), words, sizeof words);
}

template <class Arguments>
cudaError_t queue(void (*kernel)(Arguments), Arguments args, dim3 blocks, int threads, int shared_bytes,
                  cudaStream_t stream) {
  void* pointers[]{&args};
  return cudaLaunchKernel(kernel, blocks, dim3(threads), pointers, shared_bytes, stream);
}

// Each block makes one tile of the result.
template <class Arguments>
cudaError_t queue_tiles(void (*kernel)(Arguments), Arguments args, Extent size, Extent tile, int threads,
                        int shared_bytes, cudaStream_t stream) {
  cudaError_t status = cudaSuccess;
  if (shared_bytes > 48 * 1024)
    status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  constexpr int most_rows = 65535;  // Of one grid.
  const int rows = (size.height + tile.height - 1) / tile.height;
  for (int row = 0; row < rows && status == cudaSuccess; row += most_rows) {
    args.origin = {0, row * tile.height};
    const dim3 blocks((size.width + tile.width - 1) / tile.width,
                      rows - row < most_rows ? rows - row : most_rows);
    status = queue(kernel, args, blocks, threads, shared_bytes, stream);
  }
  return status;
}

}  // namespace kernels
