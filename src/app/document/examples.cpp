#include "app/document/examples.hpp"

#include <algorithm>
#include <cctype>

#include "core/embedded.hpp"

namespace fuselab {

std::span<const EmbeddedFile> example_files();

namespace {

std::vector<Example> list_examples() {
  std::vector<Example> list;
  for (const EmbeddedFile& file : example_files()) {
    std::string title = file.path;
    title.erase(title.rfind('.'));
    std::ranges::replace(title, '_', ' ');
    if (const size_t at = title.find("jpeg"); at != std::string::npos) title.replace(at, 4, "JPEG");
    title.front() = static_cast<char>(std::toupper(title.front()));
    list.push_back({title, file.text});
  }
  return list;
}

}  // namespace

const std::vector<Example>& examples() {
  static const std::vector<Example> list = list_examples();
  return list;
}

const Example& opening_example() {
  const auto found = std::ranges::find(examples(), "Clean and crisp", &Example::title);
  return found != examples().end() ? *found : examples().front();
}

}  // namespace fuselab
