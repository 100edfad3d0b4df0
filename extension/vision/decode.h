// Photo files to upright pixels, and back.
#pragma once

#include "support/bytes.h"
#include "vision/image.h"

namespace face::vision {

inline constexpr int64_t max_photo_pixels = 128'000'000;
inline constexpr size_t max_photo_bytes = 512'000'000;
inline constexpr size_t max_unpacked_bytes = 256'000'000;  // of a photo inside a .bz2 file

enum class Channels { grey, colour };

// Thread-safe and silent. Throws Error, naming the cause, for a file that is empty, cut short,
// too large or of an unsupported type.
Pixels decode(ByteView file, Channels channels);

// Whether a file's first bytes, of which 32 suffice, are those of a photo that decode() reads.
bool starts_like_photo(ByteView start);

// Whether it is HEIC or AVIF, which only a machine that has libheif can decode.
bool needs_libheif(ByteView file);

struct Preview {
  Pixels pixels;
  int step = 1;  // the photo is exactly this many times as wide and as high
};

// Reads and checks the whole file, as decode() does. Where the format makes that quicker, gives a
// shrunken copy whose longer side still has `enough_side` pixels, by at most `largest_step`.
Preview decode_preview(ByteView file, Channels channels, int enough_side, int largest_step = 8);

struct Window {
  Point top_left;
  Point bottom_right;
};

// A grey preview of a file that has been checked. It may be black outside the window.
Preview decode_part(ByteView file, const Window& window, int largest_step);

Bytes encode_png(const Pixels& pixels);

}  // namespace face::vision
