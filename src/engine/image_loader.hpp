// Loads images in the background, keeps the ones in use, and loads them again when their files change.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "engine/task_queue.hpp"
#include "engine/test_image.hpp"
#include "io/image_options.hpp"

namespace fuselab {

struct LoadedImage {
  SharedImage image;  // The last version that loaded, if any did.
  std::string error;  // Why the last attempt failed.
  bool loading = false;
  ImageFacts facts = {};  // Of `image`.
};

// An empty path stands for the generated test image.
class ImageLoader {
 public:
  // `wake` is called, on another thread, whenever a load ends. Files are looked at every `watch_interval`.
  explicit ImageLoader(std::function<void()> wake,
                       std::chrono::milliseconds watch_interval = std::chrono::milliseconds(250));

  // Never waits. The first call for a path starts loading it.
  LoadedImage get(const std::string& path, const ReadOptions& options = {});
  // Reads the file again, as it may have changed.
  void reload(const std::string& path, const ReadOptions& options = {});
  // The test image is then made anew, unless it has this size.
  void resize_test_image(Size size);
  void keep_only(std::span<const std::string> paths);
  // The paths that have been read again since the last call, with success or not, because their files
  // changed.
  std::vector<std::string> take_changed();

 private:
  // Tells one version of a file from another.
  using Stamp = std::pair<std::filesystem::file_time_type, uintmax_t>;

  // Two input nodes may read one file in different ways.
  using Key = std::pair<std::string, ReadOptions>;

  struct Entry {
    LoadedImage loaded;
    Stamp read, last_seen;
  };

  static Stamp stamp_of(const std::string& path);
  void start_loading(const Key& key, bool changed);
  void load(const Key& key, bool changed);
  void watch(const std::stop_token& stop, std::chrono::milliseconds interval);

  std::function<void()> wake_;
  std::mutex mutex_;
  std::map<Key, Entry> images_;
  std::vector<std::string> changed_;
  Size test_size_ = test_image_size;
  TaskQueue tasks_;
  std::jthread watcher_;  // Last, so that it ends first.
};

}  // namespace fuselab
