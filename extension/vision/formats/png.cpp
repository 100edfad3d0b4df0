// PNG, read and written through libpng.
#include <algorithm>
#include <array>
#include <cstdio>

#include <png.h>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

// The EXIF chunk may come after the pixels, and a file that lacks the last chunk is cut short.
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

// The simplified interface would apply gamma, and misreads interlaced files of 16 bits.
class PngReader {
 public:
  explicit PngReader(ByteView file) : rest_(file) {
    const auto fail = [](png_structp png, const char* cause) {
      auto& message = static_cast<PngReader*>(png_get_error_ptr(png))->message_;
      std::snprintf(message.data(), message.size(), "%s", cause);
      png_longjmp(png, 1);
    };
    png_ =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
    info_ = png_create_info_struct(png_);
    png_set_read_fn(png_, &rest_, [](png_structp png, png_bytep buffer, size_t size) {
      ByteView& rest = *static_cast<ByteView*>(png_get_io_ptr(png));
      if (size > rest.size()) png_error(png, "it is cut short");
      std::copy_n(rest.data(), size, buffer);
      rest = rest.subspan(size);
    });
  }
  PngReader(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Pixels read() && {
    if (info_ == nullptr) throw std::bad_alloc();
    read_samples();
    if (deep_.empty()) return std::move(pixels_);
    return from_16_bits(deep_, pixels_.width, pixels_.height, pixels_.channels);
  }

 private:
  // libpng reports a failure by jumping back here, so nothing below may need a destructor.
  void read_samples() {
    if (setjmp(png_jmpbuf(png_)) != 0) throw unreadable("PNG", message_.data());
    png_read_info(png_, info_);
    check_size(png_get_image_width(png_, info_), png_get_image_height(png_, info_));
    png_set_expand(png_);
    png_set_bgr(png_);
    png_set_swap(png_);
    if ((png_get_color_type(png_, info_) & PNG_COLOR_MASK_ALPHA) != 0 ||
        png_get_valid(png_, info_, PNG_INFO_tRNS) != 0) {
      png_set_gray_to_rgb(png_);
    }
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);

    pixels_.width = static_cast<int>(png_get_image_width(png_, info_));
    pixels_.height = static_cast<int>(png_get_image_height(png_, info_));
    pixels_.channels = png_get_channels(png_, info_);
    const size_t row_size = png_get_rowbytes(png_, info_);
    if (png_get_bit_depth(png_, info_) == 16) {
      deep_.resize(row_size / 2 * pixels_.height);
    } else {
      pixels_.data.resize(row_size * pixels_.height);
    }
    auto* const rows =
        deep_.empty() ? pixels_.data.data() : reinterpret_cast<png_bytep>(deep_.data());
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < pixels_.height; ++y) png_read_row(png_, rows + y * row_size, nullptr);
    }
  }

  ByteView rest_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  std::array<char, 200> message_{};
  Pixels pixels_;
  std::vector<uint16_t> deep_;
};

}  // namespace

StoredImage read_png(ByteView file, const Hints& /*hints*/) {
  const int orientation = orientation_of_whole_file(file);
  return {PngReader(file).read(), orientation};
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
