// One reader per photo format, for decode(). Each is given a file that starts with its signature.
#pragma once

#include <string_view>

#include "support/bytes.h"
#include "support/error.h"
#include "vision/decode.h"
#include "vision/image.h"

namespace face::vision {

inline constexpr int upright = 1;

// Pixels as the file orders them.
struct StoredImage {
  Pixels pixels;                  // grey, BGR or BGRA
  int orientation = upright;      // as EXIF and TIFF number them, 1 to 8
  int step = 1;                   // as in Preview
  bool is_premultiplied = false;  // the colours are already scaled by alpha
};

// What decode_preview() was asked for. A reader follows them where that saves work.
struct Hints {
  Channels channels;
  int enough_side;
  int largest_step;
  const Window* window = nullptr;
};

StoredImage read_bmp(ByteView file, const Hints& hints);
StoredImage read_gif(ByteView file, const Hints& hints);
StoredImage read_heif(ByteView file, const Hints& hints);
StoredImage read_jpeg(ByteView file, const Hints& hints);
StoredImage read_png(ByteView file, const Hints& hints);
StoredImage read_pnm(ByteView file, const Hints& hints);
StoredImage read_tiff(ByteView file, const Hints& hints);
StoredImage read_webp(ByteView file, const Hints& hints);

// White is the greatest number of the fewest bits, from 8, 10, 12, 14 and 16, that hold all
// colours.
Pixels from_16_bits(std::span<const uint16_t> samples, int width, int height, int channels);

// Throws once the content passes max_unpacked_bytes.
Bytes unpack_bzip2(ByteView file);

inline constexpr std::string_view exif_signature{"Exif\0\0", 6};

// From an EXIF block, with or without its signature. Upright if the block does not say.
int exif_orientation(ByteView exif);

// Readers call this before they allocate.
inline void check_size(int64_t width, int64_t height) {
  if (width < 1 || height < 1 || width > max_photo_pixels / height) {
    throw Error("the photo is {} x {} pixels; expected from 1 pixel to {} megapixels", width,
                height, max_photo_pixels / 1'000'000);
  }
}

inline Error cut_short(std::string_view format) {
  return Error("the {} file is cut short", format);
}

inline Error unreadable(std::string_view format, std::string_view cause) {
  return Error("the {} file cannot be read: {}", format, cause);
}

}  // namespace face::vision
