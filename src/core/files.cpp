// Whole files and the programs' folders, on POSIX calls, which report the cause of a failure.
#include "core/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "core/error.hpp"

namespace fuselab {
namespace {

namespace fs = std::filesystem;

// Throws for a system call that returned -1.
template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

class OpenFile {
 public:
  OpenFile(const fs::path& path, int flags)
      : descriptor_(checked(::open(path.c_str(), flags | O_CLOEXEC, 0666))) {}
  ~OpenFile() { ::close(descriptor_); }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  [[nodiscard]] std::string read_all() const {
    struct stat status{};
    checked(::fstat(descriptor_, &status));
    // A pipe has no size, so the buffer must be able to grow. The spare byte lets a read find the end.
    std::string bytes(std::max<size_t>(status.st_size + 1, 4096), '\0');
    size_t filled = 0;
    while (true) {
      if (filled == bytes.size()) bytes.resize(2 * filled);
      const ssize_t count = ::read(descriptor_, &bytes[filled], bytes.size() - filled);
      if (count == 0) break;
      if (count > 0 || errno != EINTR) filled += checked(count);
    }
    bytes.resize(filled);
    return bytes;
  }

  void write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
      if (count >= 0 || errno != EINTR) bytes.remove_prefix(checked(count));
    }
  }

  void flush_to_disk() const { checked(::fsync(descriptor_)); }

 private:
  int descriptor_;
};

void replace_file(const fs::path& target, std::string_view bytes) {
  static std::atomic<unsigned> serial;
  const std::string name = ".fuselab-" + std::to_string(::getpid()) + "-" + std::to_string(serial++) + ".tmp";
  const fs::path temporary = target.parent_path() / name;
  try {
    const OpenFile file(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    if (fs::exists(target)) {
      checked(::access(target.c_str(), W_OK));  // Renaming would replace even a read-only file.
      std::error_code unsupported;              // As on a camera's FAT card.
      fs::permissions(temporary, fs::status(target).permissions(), unsupported);
    }
    file.write_all(bytes);
    file.flush_to_disk();
    fs::rename(temporary, target);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace

std::string read_file(const fs::path& path) {
  try {
    return OpenFile(path, O_RDONLY).read_all();
  } catch (const std::system_error& error) {
    throw Error("cannot read " + path.string() + ": " + error.code().message());
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  try {
    if (!fs::exists(path)) {
      replace_file(path, bytes);
    } else if (fs::is_regular_file(path)) {
      replace_file(fs::canonical(path), bytes);  // A symbolic link stays one.
    } else {
      OpenFile(path, O_WRONLY).write_all(bytes);  // A pipe or a device must not be replaced.
    }
  } catch (const std::system_error& error) {
    throw Error("cannot write " + path.string() + ": " + error.code().message());
  }
}

fs::path cache_folder() {
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return fs::path(value != nullptr ? value : "");
  };
  if (const fs::path cache = folder_in("XDG_CACHE_HOME"); cache.is_absolute()) return cache / "fuselab";
  if (const fs::path home = folder_in("HOME"); home.is_absolute()) return home / ".cache/fuselab";
  return fs::path("/tmp") / ("fuselab-" + std::to_string(::getuid()));
}

fs::path program_folder() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored).parent_path();
}

}  // namespace fuselab
