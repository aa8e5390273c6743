// EXIF orientation: cameras store pixels as the sensor saw them, and note which way is up.
#pragma once

#include <string_view>

#include "core/image.hpp"

namespace fuselab {

// From 1 to 8, given an EXIF block from its TIFF header on. A damaged block counts as 1, upright.
int exif_orientation(std::string_view exif);

Image turned_upright(Image stored, int orientation);

}  // namespace fuselab
