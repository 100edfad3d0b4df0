// Cuts the region that registration reads out of a photo.
#pragma once

#include <optional>

#include "support/bytes.h"
#include "vision/face.h"

namespace face::vision {

// Nothing if `landmarks` lack an eye or the nose tip, coincide, or lie outside the photo. The grey
// pixels are the same with and without `with_colour`. Throws as decode() does.
std::optional<Chip> cut_chip(ByteView file, const Landmarks& landmarks, bool with_colour);

}  // namespace face::vision
