// Lists the images of a folder, which are paired with those of another by name.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fuselab {

// In the order of their names. Leaves out hidden files, and those whose extension is no image's. Throws if
// the folder cannot be read.
std::vector<std::filesystem::path> images_in(const std::filesystem::path& folder);

struct ImageFolder {
  std::filesystem::path path;
  std::map<std::string, std::filesystem::path> images;  // By name, without the extension.
};

// Throws if there is no image, or two share a name.
ImageFolder list_images(const std::filesystem::path& folder);

struct Unpaired {
  std::filesystem::path file, missing_from;
};

struct FolderPairs {
  struct Pair {
    std::filesystem::path reference, image;
  };

  std::vector<Pair> pairs;
  std::vector<Unpaired> unpaired;  // The references come first.
};

// Throws if there is no pair.
FolderPairs pair_by_name(const ImageFolder& references, const ImageFolder& images);

// An input, and the file that it is compared with.
struct FilePair {
  std::filesystem::path input, partner;
};

// The image that lies so many places after `file` in its folder, going round at the ends. It passes over the
// partners of other images, if they are named as in `pair`.
struct FolderPlace {
  std::filesystem::path file;
  size_t index = 0, count = 0;
};
FolderPlace step_in_folder(const std::filesystem::path& file, int steps, const FilePair& pair = {});

// The image in the folder of `beside` that has the name of `file`. With none, where it would be.
std::filesystem::path partner_of(const std::filesystem::path& file, const std::filesystem::path& beside);

// What is to `file` as the pair's partner is to its input. A partner of the same name in another folder
// always has a counterpart. One whose name differs in a word, as in 01_noisy and 01_clean, has it if that
// file exists.
std::optional<std::filesystem::path> partner_as_in(const FilePair& pair, const std::filesystem::path& file);

}  // namespace fuselab
