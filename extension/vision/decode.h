// Photo files to upright pixels, and back.
#pragma once

#include "support/bytes.h"
#include "vision/face.h"

namespace face::vision {

enum class Channels { grey, colour };

// Thread-safe and silent. Throws Error, naming the cause, for a file that is empty, cut short,
// too large or of an unsupported type.
Pixels decode(ByteView file, Channels channels);

Bytes encode_png(const Pixels& pixels);

}  // namespace face::vision
