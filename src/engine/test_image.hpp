// The picture that the lab opens on when no photo is named.
#pragma once

#include "core/image.hpp"

namespace fuselab {

// A sunset over a lake, 1920x1080 in 8-bit colour. It has smooth gradients, hard edges, fine detail and a
// little grain, so that every kind of filter has something to show.
Image make_test_image();

constexpr Size test_image_size{1920, 1080};

// As much of its middle as has this shape, scaled to this size.
SharedImage test_image_at(Size size);

}  // namespace fuselab
