// Cuts the regions that registration reads out of a photo.
#pragma once

#include <memory>

#include "support/bytes.h"
#include "vision/image.h"

namespace face::vision {

class Photo;

struct ChipParts {
  bool grey = false;
  bool colour = false;
};

// Null if `landmarks` lack an eye or the nose tip, coincide, or lie outside the photo. Neither part
// depends on the other. Throws as decode() does. A `decoded` photo of the file saves time.
std::shared_ptr<const Chip> cut_chip(ByteView file, const Landmarks& landmarks, ChipParts parts,
                                     Photo* decoded = nullptr);

}  // namespace face::vision
