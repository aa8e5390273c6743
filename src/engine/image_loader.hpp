// Loads images in the background, and keeps the ones in use.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "core/image.hpp"
#include "engine/task_queue.hpp"

namespace fuselab {

struct LoadedImage {
  SharedImage image;  // The last version that loaded, if any did.
  std::string error;  // Why the last attempt failed.
  bool loading = false;
};

// An empty path stands for the generated test image.
class ImageLoader {
 public:
  // `wake` is called, on another thread, whenever a load ends.
  explicit ImageLoader(std::function<void()> wake);

  // Never waits. The first call for a path starts loading it.
  LoadedImage get(const std::string& path);
  // Reads the file again, as it may have changed.
  void reload(const std::string& path);
  void keep_only(std::span<const std::string> paths);

 private:
  void start_loading(const std::string& path);
  void load(const std::string& path);

  std::function<void()> wake_;
  std::mutex mutex_;
  std::map<std::string, LoadedImage> images_;
  TaskQueue tasks_;
};

}  // namespace fuselab
