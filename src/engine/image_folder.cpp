#include "engine/image_folder.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace fuselab {
namespace {

namespace fs = std::filesystem;

// Some of these cannot be read. They are listed so that the user is told, and no image is passed over.
bool looks_like_an_image(const fs::path& file) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".avif", ".bmp", ".exr", ".gif", ".hdr", ".heic", ".jfif", ".jpe", ".jpeg", ".jpg", ".jxl",  ".npy",
       ".pam",  ".pbm", ".pfm", ".pgm", ".png", ".pnm",  ".ppm",  ".psd", ".tga",  ".tif", ".tiff", ".webp"});
  return !file.filename().string().starts_with('.') &&
         std::ranges::count(extensions, lower_case(file.extension().string())) > 0;
}

}  // namespace

std::vector<fs::path> images_in(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw Error("cannot read the folder " + folder.string() + ": " + error.message());
  std::vector<fs::path> images;
  for (const fs::directory_entry& entry : entries) {
    if (!entry.is_directory(error) && looks_like_an_image(entry.path())) images.push_back(entry.path());
  }
  std::ranges::sort(images);
  return images;
}

ImageFolder list_images(const fs::path& folder) {
  ImageFolder listed{folder, {}};
  for (const fs::path& image : images_in(folder)) {
    const auto [first, is_new] = listed.images.emplace(image.stem().string(), image);
    if (!is_new) {
      throw Error(first->second.string() + " and " + image.string() +
                  " have one name, by which images are paired; move or rename one");
    }
  }
  if (listed.images.empty()) throw Error("there is no image in the folder " + folder.string());
  return listed;
}

FolderPairs pair_by_name(const ImageFolder& references, const ImageFolder& images) {
  FolderPairs found;
  for (const auto& [name, file] : references.images) {
    if (images.images.contains(name)) {
      found.pairs.push_back({file, images.images.at(name)});
    } else {
      found.unpaired.push_back({file, images.path});
    }
  }
  for (const auto& [name, file] : images.images) {
    if (!references.images.contains(name)) found.unpaired.push_back({file, references.path});
  }
  if (found.pairs.empty())
    throw Error("no image in " + images.path.string() + " has the name of one in " +
                references.path.string());
  return found;
}

FolderPlace step_in_folder(const fs::path& file, int steps) {
  const std::vector<fs::path> images = images_in(file.parent_path());
  if (images.empty()) throw Error("there is no image in the folder " + file.parent_path().string());
  const auto next = std::ranges::lower_bound(images, file);
  // A file that has gone stood just before `next`.
  if (steps > 0 && (next == images.end() || *next != file)) --steps;
  const ptrdiff_t count = std::ssize(images),
                  index = ((next - images.begin() + steps) % count + count) % count;
  return {images[index], static_cast<size_t>(index), images.size()};
}

fs::path partner_of(const fs::path& file, const fs::path& beside) {
  fs::path expected = beside.parent_path() / file.stem();
  expected += beside.extension();
  const std::vector<fs::path> images = images_in(beside.parent_path());
  const auto found = std::ranges::find(images, file.stem(), &fs::path::stem);
  return found == images.end() || std::ranges::binary_search(images, expected) ? expected : *found;
}

}  // namespace fuselab
