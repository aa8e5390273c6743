#include "engine/image_loader.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "engine/test_image.hpp"
#include "io/image_file.hpp"

namespace fuselab {

ImageLoader::ImageLoader(std::function<void()> wake) : wake_(std::move(wake)) {}

LoadedImage ImageLoader::get(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (!images_.contains(path)) start_loading(path);
  return images_.at(path);
}

void ImageLoader::reload(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (!images_[path].loading) start_loading(path);
}

void ImageLoader::keep_only(std::span<const std::string> paths) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(images_, [&](const auto& entry) {
    return !entry.second.loading && std::ranges::find(paths, entry.first) == paths.end();
  });
}

void ImageLoader::start_loading(const std::string& path) {
  images_[path].loading = true;
  tasks_.post([this, path] { load(path); });
}

void ImageLoader::load(const std::string& path) {
  SharedImage image;
  std::string error;
  try {
    image = std::make_shared<const Image>(path.empty() ? make_test_image() : load_image(path));
  } catch (const Error& failure) {
    error = failure.what();
  } catch (const std::exception& failure) {
    error = "cannot open " + path + ": " + failure.what();
  }
  {
    const std::scoped_lock lock(mutex_);
    LoadedImage& entry = images_[path];
    entry = {image ? image : entry.image, error, false};
  }
  wake_();
}

}  // namespace fuselab
