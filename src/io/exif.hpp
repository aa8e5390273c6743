// EXIF, the camera's record of a photo. It is laid out as a TIFF file is: directories of numbered tags.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/file_streams.hpp"
#include "core/geometry.hpp"

namespace fuselab {

struct ExifValue {
  uint16_t type = 0;  // TIFF's number for it, such as 2 for text.
  std::string bytes;  // Little-endian.

  bool operator==(const ExifValue&) const = default;
};

using ExifDirectory = std::map<uint16_t, ExifValue>;

// What stays true of a picture once it is filtered: so not its thumbnail, nor how its pixels were stored.
struct Exif {
  int orientation = 1;  // From 1 to 8. Cameras store pixels as the sensor saw them, and note which way is up.
  ExifDirectory main, photo, gps;

  [[nodiscard]] bool empty() const { return main.empty() && photo.empty() && gps.empty(); }
  bool operator==(const Exif&) const = default;
};

// What precedes the TIFF header in a JPEG file, and wrongly in some others.
constexpr std::string_view exif_label("Exif\0\0", 6);

// Broken metadata is no reason to refuse sound pixels, so these give whatever can be read.
Exif read_exif(const InputFile& tiff);
Exif parse_exif(std::string_view block);

// From the TIFF header on. Empty if there is nothing to say.
std::string format_exif(const Exif& exif);

// One directory with its values, to lie at the even offset `start` of a little-endian TIFF or BigTIFF file.
std::string format_directory(const ExifDirectory& directory, uint64_t start, bool big_tiff);

// The block with the size and the colour space of the image that is being written.
std::string exif_for_output(std::string_view block, Size size);

}  // namespace fuselab
