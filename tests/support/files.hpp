// Files for tests: a folder to write in, and the real images that may lie beside the project.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/files.hpp"

namespace fuselab::testing {

// A new, empty folder that is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder() : path_(::testing::TempDir() + "fuselab-test-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) throw Error("cannot make " + path_);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] std::string operator/(std::string_view name) const { return (path_ + "/").append(name); }

  // Returns the new file's path.
  [[nodiscard]] std::string with_file(std::string_view name, std::string_view bytes) const {
    write_file(*this / name, bytes);
    return *this / name;
  }

  [[nodiscard]] auto count_entries() const {
    return std::distance(std::filesystem::directory_iterator(path_), {});
  }

 private:
  std::string path_;
};

// MANIFEST.tsv there lists the images. They are not part of the project, so tests skip when it is absent.
inline std::filesystem::path real_images() { return FUSELAB_REAL_IMAGES; }

}  // namespace fuselab::testing
