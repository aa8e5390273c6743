#include "app/examples.hpp"

#include <algorithm>
#include <cctype>

#include "core/embedded.hpp"

namespace fuselab {

std::span<const EmbeddedFile> example_files();

std::vector<Example> examples() {
  std::vector<Example> list;
  for (const EmbeddedFile& file : example_files()) {
    std::string title = file.path;
    title.erase(title.rfind('.'));
    std::ranges::replace(title, '_', ' ');
    title.front() = static_cast<char>(std::toupper(title.front()));
    list.push_back({title, file.text});
  }
  return list;
}

}  // namespace fuselab
