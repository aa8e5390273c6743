// fuselab-recode THREADS FOLDER FILE...: decodes each file and encodes it into the folder, and does no more.
// It has the codecs, settings and safe writes of `apply`, so its rate is what a batch can hope for.
#include <atomic>
#include <filesystem>
#include <future>
#include <iostream>
#include <string>
#include <vector>

#include "io/image_file.hpp"
#include "io/image_rows.hpp"

int main(int argc, char** argv) {
  if (argc < 4) {
    std::cerr << "usage: fuselab-recode THREADS FOLDER FILE...\n";
    return 2;
  }
  const std::filesystem::path folder = argv[2];
  std::atomic<int> next = 3;
  const auto recode = [&] {
    fuselab::Image image;  // Reused, so that no time goes to page faults.
    for (int i = next++; i < argc; i = next++) {
      const std::filesystem::path file = argv[i];
      fuselab::ImageReader reader(file);
      if (image.info() != reader.info()) image = fuselab::Image(reader.info());
      reader.read_rows(image.data(), image.size().height);
      fuselab::save_image(image, folder / file.filename());
    }
  };
  try {
    std::vector<std::future<void>> threads(std::stoul(argv[1]));
    for (auto& thread : threads) thread = std::async(std::launch::async, recode);
    for (auto& thread : threads) thread.get();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
