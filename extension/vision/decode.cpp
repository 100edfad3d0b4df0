// Chooses a reader by the file's signature, never its name, and stands the result upright.
#include "vision/decode.h"

#include <algorithm>
#include <array>
#include <limits>

#include <opencv2/imgproc.hpp>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view name;
  size_t offset;
  std::string_view signature;
  StoredImage (*read)(ByteView,
                      const Hints&);  // null for a format that is only named in the refusal
};

constexpr auto formats = std::to_array<Format>({
    {"JPEG", 0, "\xFF\xD8\xFF", read_jpeg},
    {"PNG", 0, "\x89PNG\r\n\x1A\n", read_png},
    {"TIFF", 0, "II*\0"sv, read_tiff},
    {"TIFF", 0, "MM\0*"sv, read_tiff},
    {"BigTIFF", 0, "II+\0"sv, read_tiff},
    {"BigTIFF", 0, "MM\0+"sv, read_tiff},
    {"PGM", 0, "P2", read_pnm},
    {"PGM", 0, "P5", read_pnm},
    {"PPM", 0, "P3", read_pnm},
    {"PPM", 0, "P6", read_pnm},
    {"BMP", 0, "BM", read_bmp},
    {"WebP", 8, "WEBP", read_webp},
    {"AVIF", 4, "ftypavi", read_heif},
    {"HEIC", 4, "ftyphe", read_heif},
    {"HEIF", 4, "ftypmif1", read_heif},
    {"GIF", 0, "GIF8", read_gif},
    {"JPEG XL", 0, "\xFF\x0A", nullptr},
    {"JPEG XL", 4, "JXL ", nullptr},
    {"JPEG 2000", 4, "jP  ", nullptr},
    {"PDF", 0, "%PDF", nullptr},
    {"gzip", 0, "\x1F\x8B", nullptr},
});

const Format* format_of(ByteView file) {
  for (const Format& format : formats) {
    if (file.size() < format.offset) continue;
    if (text_of(file).substr(format.offset).starts_with(format.signature)) return &format;
  }
  return nullptr;
}

StoredImage read_by_signature(ByteView file, const Hints& hints) {
  constexpr std::string_view expected =
      "expected JPEG, PNG, HEIC, AVIF, WebP, TIFF, GIF, BMP, PGM or PPM";
  if (file.empty()) throw Error("the file is empty; {}", expected);
  const Format* format = format_of(file);
  if (format == nullptr) throw Error("the file is not an image of a known type; {}", expected);
  if (format->read == nullptr)
    throw Error("{} files are not supported; {}", format->name, expected);
  return format->read(file, hints);
}

// As a viewer shows it. What lies under a transparent pixel may be what someone meant to erase.
void lay_on_white(StoredImage& image) {
  if (image.pixels.channels != 4) return;
  Bytes& samples = image.pixels.data;
  for (size_t pixel = 0; pixel < samples.size(); pixel += 4) {
    const int alpha = samples[pixel + 3];
    for (size_t i = pixel; alpha < 255 && i < pixel + 3; ++i) {
      const int shown = image.is_premultiplied ? samples[i] : (samples[i] * alpha + 127) / 255;
      samples[i] = std::min(255, shown + 255 - alpha);
    }
  }
}

Pixels with_channels(Pixels pixels, Channels wanted) {
  const bool grey = wanted == Channels::grey;
  const int channels = grey ? 1 : 3;
  if (pixels.channels == channels) return pixels;
  Pixels converted = black_pixels(pixels.width, pixels.height, channels);
  const auto to_colour = pixels.channels == 1 ? cv::COLOR_GRAY2BGR : cv::COLOR_BGRA2BGR;
  cv::cvtColor(as_mat(pixels), as_mat(converted), grey ? cv::COLOR_BGR2GRAY : to_colour);
  return converted;
}

// Orientations 2 to 4 are flips, and 5 to 8 are 1 to 4 after a transposition. Viewers ignore any
// other value.
Pixels stand_upright(Pixels pixels, int orientation) {
  if (orientation <= upright || orientation > 8) return pixels;
  if (orientation > 4) {
    Pixels transposed = black_pixels(pixels.height, pixels.width, pixels.channels);
    cv::transpose(as_mat(pixels), as_mat(transposed));
    pixels = std::move(transposed);
    orientation -= 4;
  }
  constexpr std::array flip_codes = {1 /*left to right*/, -1 /*both ways*/, 0 /*top to bottom*/};
  if (orientation != upright) cv::flip(as_mat(pixels), as_mat(pixels), flip_codes[orientation - 2]);
  return pixels;
}

Preview decode_with(ByteView file, const Hints& hints) {
  if (file.size() > max_photo_bytes) {
    throw Error("the photo's file has {} bytes; expected at most {} MB", file.size(),
                max_photo_bytes / 1'000'000);
  }
  StoredImage image = text_of(file).starts_with("BZh")
                          ? read_by_signature(unpack_bzip2(file), hints)
                          : read_by_signature(file, hints);
  lay_on_white(image);
  return {stand_upright(with_channels(std::move(image.pixels), hints.channels), image.orientation),
          image.step};
}

}  // namespace

Pixels decode(ByteView file, Channels channels) {
  return decode_preview(file, channels, std::numeric_limits<int>::max()).pixels;
}

bool starts_like_photo(ByteView start) {
  const Format* format = format_of(start);
  if (format == nullptr || format->read == nullptr) return false;
  // A text may start with a signature of two letters too.
  const std::string_view text = text_of(start);
  if (format->read == read_bmp) return text.contains('\0');
  const size_t next = text.find_first_not_of(" \t\r\n", 2);
  return format->read != read_pnm || (next > 2 && next == text.find_first_of("#123456789", 2));
}

bool needs_libheif(ByteView file) {
  const Format* format = format_of(file);
  return format != nullptr && format->read == read_heif;
}

Preview decode_preview(ByteView file, Channels channels, int enough_side, int largest_step) {
  return decode_with(file, {channels, enough_side, largest_step});
}

Preview decode_part(ByteView file, const Window& window, int largest_step) {
  return decode_with(file, {Channels::grey, 1, largest_step, &window});
}

}  // namespace face::vision
