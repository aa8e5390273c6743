// Files that are read and written piece by piece. Their errors give the cause, and the caller adds the name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace fuselab {

// Owns a POSIX file descriptor.
struct Descriptor {
  Descriptor() = default;
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number = -1;
};

// Buffered, and never mapped, so a file of any size takes little memory. A pipe is taken in whole.
class InputFile {
 public:
  struct Bytes {
    std::string_view all;
  };

  explicit InputFile(const std::filesystem::path& path);
  explicit InputFile(Bytes bytes) : buffer_(bytes.all), size_(bytes.all.size()) {}

  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] uint64_t position() const { return position_; }
  [[nodiscard]] uint64_t remaining() const { return position_ < size_ ? size_ - position_ : 0; }
  void seek(uint64_t position) { position_ = position; }

  // These give less than `count` only at the end of the file.
  size_t read_some(void* out, size_t count);
  [[nodiscard]] std::string bytes_at(uint64_t offset, size_t count) const;

  // The next byte, or -1 at the end.
  int peek() {
    if (position_ - buffer_start_ >= buffer_.size() && !refill()) return -1;
    return static_cast<uint8_t>(buffer_[position_ - buffer_start_]);
  }

 private:
  size_t read_at(uint64_t offset, char* out, size_t count) const;
  bool refill();

  Descriptor descriptor_;  // None if the buffer holds everything.
  std::string buffer_;
  uint64_t size_ = 0, position_ = 0, buffer_start_ = 0;
};

// Nothing happens to `path` until commit(), so a full disk, an exception or a kill never damages it. Where
// the file system allows, the new file has no name until then, and not even a kill leaves anything behind.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void seek(uint64_t position);
  [[nodiscard]] uint64_t position() const { return position_; }
  [[nodiscard]] uint64_t size() const { return size_; }
  // Flushes to the disk, and gives the file its name.
  void commit();

 private:
  void open_beside_target();
  void write_buffer();

  std::filesystem::path target_;     // Empty for a pipe or a device, which is written directly.
  std::filesystem::path temporary_;  // Empty while the new file has no name.
  Descriptor descriptor_;
  std::string buffer_;
  uint64_t size_ = 0, position_ = 0;
};

// As read_file(), but stops after `most_bytes`: enough to tell that a file is too long, even an endless one.
std::string read_start_of_file(const std::filesystem::path& path, size_t most_bytes);

}  // namespace fuselab
