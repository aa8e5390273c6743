#include "cli/image_pairs.hpp"

namespace fuselab::cli {

namespace fs = std::filesystem;

std::vector<Unpaired> report_unpaired(const ImageFolder& a, const ImageFolder& b, const Console& console) {
  std::vector<Unpaired> unpaired;
  for (const auto& [folder, other] : {std::pair{&a, &b}, std::pair{&b, &a}}) {
    for (const auto& [name, file] : folder->images) {
      if (other->images.contains(name)) continue;
      console.note(file.string() + " has no partner in " + other->path.string());
      unpaired.push_back({file, other->path});
    }
  }
  if (unpaired.size() == a.images.size() + b.images.size()) {
    throw Error("no image in " + b.path.string() + " has the name of one in " + a.path.string());
  }
  return unpaired;
}

bool are_folders(const fs::path& a, const fs::path& b) {
  std::error_code unreadable;
  const bool first_is = fs::is_directory(a, unreadable);
  if (first_is == fs::is_directory(b, unreadable)) return first_is;
  const fs::path& other = first_is ? b : a;
  if (!fs::exists(other, unreadable)) throw Error("there is no folder " + other.string());
  throw UsageError((first_is ? a : b).string() + " is a folder, but " + other.string() +
                   " is a file; give all files or all folders");
}

void refuse_to_replace(const fs::path& input, const fs::path& output) {
  std::error_code missing;
  if (fs::equivalent(input, output, missing))
    throw Error(output.string() + " is an input; name another output");
}

}  // namespace fuselab::cli
