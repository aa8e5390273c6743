// Compiled kernels on disk, one file each. A cache that is missing, damaged or read-only only costs time.
#pragma once

#include <filesystem>
#include <optional>

#include "cuda/nvrtc.hpp"

namespace fuselab {

std::filesystem::path kernel_cache_folder();

std::optional<Binary> load_cached_kernel(uint64_t key);
void store_cached_kernel(uint64_t key, const Binary& binary);

// Deletes the oldest files until the rest take at most this much.
void trim_kernel_cache(uintmax_t bytes);

}  // namespace fuselab
