// Cuts the region that registration reads out of a photo.
#pragma once

#include <memory>

#include "support/bytes.h"
#include "vision/image.h"

namespace face::vision {

// Null if `landmarks` lack an eye or the nose tip, coincide, or lie outside the photo. The grey
// pixels are the same with and without `with_colour`. Throws as decode() does.
std::shared_ptr<const Chip> cut_chip(ByteView file, const Landmarks& landmarks, bool with_colour);

}  // namespace face::vision
