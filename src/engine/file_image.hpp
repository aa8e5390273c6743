// Shared images that remember how their files count. Pixels may be held deeper than that, as they are after a
// colour profile, but results are rounded, scored and read out as the file would have them.
#pragma once

#include <memory>
#include <utility>

#include "io/image_file.hpp"

namespace fuselab {

struct FileCounts {
  Depth depth = Depth::u8;
  double full_scale = 255;  // What a value of 1 is: 255, 65535, a maximum such as 1023, or 1 for floats.

  bool operator==(const FileCounts&) const = default;
};

constexpr FileCounts counts_at(Depth depth) {
  return {depth, depth == Depth::u8 ? 255.0 : (depth == Depth::u16 ? 65535.0 : 1.0)};
}

// The counts live in the pointer's deleter, so they go wherever the image goes and end with it.
struct FileImageDeleter : std::default_delete<const Image> {
  FileCounts counts;
};

inline SharedImage share_with_counts(Image image, const ImageFacts& facts) {
  FileCounts counts = counts_at(facts.file_depth);
  if (facts.file_maximum > 0) counts.full_scale = facts.file_maximum;
  return {new Image(std::move(image)), FileImageDeleter{{}, counts}};
}

inline SharedImage load_shared(const std::filesystem::path& path, const ReadOptions& options = {}) {
  ImageWithFacts file = load_with_facts(path, options);
  return share_with_counts(std::move(file.image), file.facts);
}

// An image that came from no file counts as it is held.
inline FileCounts counts_of(const SharedImage& image) {
  const auto* deleter = std::get_deleter<FileImageDeleter>(image);
  return deleter != nullptr ? deleter->counts : counts_at(image->info().depth);
}

// Those of a result that is made from these inputs: the first one's, or 8 bits.
inline FileCounts counts_of(const std::vector<SharedImage>& inputs) {
  return inputs.empty() ? FileCounts{} : counts_of(inputs.front());
}

}  // namespace fuselab
