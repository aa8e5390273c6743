#include "engine/image_folder.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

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

bool is_alphanumeric(unsigned char c) { return std::isalnum(c) != 0 || c > 127; }

// Whether a word, a number or a sign ends before this place.
bool is_boundary(std::string_view name, size_t at) {
  if (at == 0 || at == name.size()) return true;
  const unsigned char before = name[at - 1], after = name[at];
  return !is_alphanumeric(before) || !is_alphanumeric(after) ||
         (std::isdigit(before) == 0) != (std::isdigit(after) == 0);
}

// `name`, changed as `from` would have to be to make `to`. None unless there is just one way to do that.
std::optional<std::string> renamed_alike(const std::string& from, const std::string& to, std::string name) {
  auto head = static_cast<size_t>(std::ranges::mismatch(from, to).in1 - from.begin());
  while (!is_boundary(from, head) || !is_boundary(to, head)) --head;
  auto tail = static_cast<size_t>(
      std::mismatch(from.rbegin(), from.rend() - head, to.rbegin(), to.rend() - head).first - from.rbegin());
  while (!is_boundary(from, from.size() - tail) || !is_boundary(to, to.size() - tail)) --tail;
  // What the two names share is what tells one pair from the next.
  if (std::ranges::none_of(from.substr(0, head) + from.substr(from.size() - tail), is_alphanumeric))
    return {};

  const std::string word = from.substr(head, from.size() - head - tail);
  const size_t at = tail == 0 ? name.rfind(word) : name.find(word);
  if (at == std::string::npos || !is_boundary(name, at) || !is_boundary(name, at + word.size())) return {};
  const bool fits = tail == 0 ? name.ends_with(word) : at == (head == 0 ? 0 : name.rfind(word));
  if (!fits) return {};
  return name.replace(at, word.size(), to.substr(head, to.size() - head - tail));
}

FolderPlace place_after(const std::vector<fs::path>& images, const fs::path& file, int steps) {
  const auto next = std::ranges::lower_bound(images, file);
  // A file that has gone stood just before `next`.
  if (steps > 0 && (next == images.end() || *next != file)) --steps;
  const ptrdiff_t count = std::ssize(images),
                  index = ((next - images.begin() + steps) % count + count) % count;
  return {images[index], static_cast<size_t>(index), images.size()};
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

FolderPlace step_in_folder(const fs::path& file, int steps, const FilePair& pair) {
  const std::vector<fs::path> images = images_in(file.parent_path());
  if (images.empty()) throw Error("there is no image in the folder " + file.parent_path().string());
  if (pair.partner.parent_path() != file.parent_path() || pair.partner.stem() == pair.input.stem())
    return place_after(images, file, steps);

  std::set<std::string> partners;
  for (const fs::path& image : images) {
    if (const auto name = renamed_alike(pair.input.stem(), pair.partner.stem(), image.stem()))
      partners.insert(*name);
  }
  std::vector<fs::path> inputs = images;
  std::erase_if(inputs, [&](const fs::path& image) { return partners.contains(image.stem()); });
  return place_after(inputs.empty() ? images : inputs, file, steps);
}

fs::path partner_of(const fs::path& file, const fs::path& beside) {
  fs::path expected = beside.parent_path() / file.stem();
  expected += beside.extension();
  const std::vector<fs::path> images = images_in(beside.parent_path());
  const auto found = std::ranges::find(images, file.stem(), &fs::path::stem);
  return found == images.end() || std::ranges::binary_search(images, expected) ? expected : *found;
}

std::optional<fs::path> partner_as_in(const FilePair& pair, const fs::path& file) {
  if (file.parent_path() != pair.input.parent_path()) return {};
  if (pair.partner.stem() == pair.input.stem()) {
    if (pair.partner.parent_path() != pair.input.parent_path()) return partner_of(file, pair.partner);
    if (pair.partner == pair.input) return {};
  }
  const std::optional<std::string> name = renamed_alike(pair.input.stem(), pair.partner.stem(), file.stem());
  if (!name) return {};
  const fs::path partner = pair.partner.parent_path() / (*name + pair.partner.extension().string());
  std::error_code ignored;
  return partner != file && fs::is_regular_file(partner, ignored) ? std::optional(partner) : std::nullopt;
}

}  // namespace fuselab
