// PNG, read and written through libpng's simplified interface.
#include <memory>

#include <png.h>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

// The simplified interface neither shows the EXIF chunk nor reads on to the last one.
int orientation_of_whole_file(ByteView file) {
  constexpr size_t signature_size = 8;
  constexpr size_t frame_size = 12;  // a chunk's length, type and checksum
  int orientation = upright;
  for (ByteView rest = file.subspan(signature_size); rest.size() >= frame_size;) {
    const size_t length = png_get_uint_32(rest.data());
    if (length > rest.size() - frame_size) break;
    const std::string_view type = text_of(rest.subspan(4, 4));
    if (type == "IEND") return orientation;
    if (type == "eXIf") orientation = exif_orientation(rest.subspan(8, length));
    rest = rest.subspan(frame_size + length);
  }
  throw cut_short("PNG");
}

}  // namespace

StoredImage read_png(ByteView file, const Hints& /*hints*/) {
  const int orientation = orientation_of_whole_file(file);
  png_image png{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, decltype(&png_image_free)> cleanup(&png, png_image_free);
  if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0) {
    throw unreadable("PNG", png.message);
  }
  check_size(png.width, png.height);

  // Without this flag, 16-bit samples are taken for linear light and brightened.
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  if ((png.format & PNG_FORMAT_FLAG_ALPHA) != 0) {
    png.format = PNG_FORMAT_BGRA;
  } else {
    png.format = (png.format & PNG_FORMAT_FLAG_COLOR) != 0 ? PNG_FORMAT_BGR : PNG_FORMAT_GRAY;
  }
  Pixels pixels = black_pixels(png.width, png.height, PNG_IMAGE_PIXEL_CHANNELS(png.format));
  if (png_image_finish_read(&png, nullptr, pixels.data.data(), 0, nullptr) == 0) {
    throw unreadable("PNG", png.message);
  }
  return {std::move(pixels), orientation};
}

Bytes encode_png(const Pixels& pixels) {
  png_image png{.version = PNG_IMAGE_VERSION};
  png.width = pixels.width;
  png.height = pixels.height;
  png.format = pixels.channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_BGR;
  png.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  Bytes file(size);
  if (png_image_write_to_memory(&png, file.data(), &size, 0, pixels.data.data(), 0, nullptr) == 0) {
    throw Error("cannot write a {} x {} PNG: {}", pixels.width, pixels.height, png.message);
  }
  file.resize(size);
  return file;
}

}  // namespace face::vision
