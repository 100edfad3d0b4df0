// HEIC and AVIF, through libheif. With its video codecs it takes 25 MB, so it is loaded on use.
#include <memory>

#include <libheif/heif.h>
#include <opencv2/imgproc.hpp>

#include "support/shared_library.h"
#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

const SharedLibrary& libheif() {
  static const SharedLibrary library("libheif.so.1", "reading HEIC and AVIF photos", "libheif1");
  return library;
}

#define HEIF(name) FACE_LOADED(libheif(), heif_##name)

template <typename T, typename Release>
auto heif_owner(T* object, Release release) {
  return std::unique_ptr<T, Release>(object, release);
}

void check_heif(const heif_error& result) {
  if (result.code == heif_error_Ok) return;
  if (result.subcode == heif_suberror_End_of_data) throw cut_short("HEIC or AVIF");
  constexpr uint32_t reads_ios_18 = 0x01'12'00'00;
  throw unreadable("HEIC or AVIF", fmt::format("{}{}", result.message,
                                               HEIF(get_version_number)() < reads_ios_18
                                                   ? " (photos from iOS 18 need libheif 1.18)"
                                                   : ""));
}

}  // namespace

// libheif turns and crops the image as the file says. An EXIF orientation only repeats that.
StoredImage read_heif(ByteView file, const Hints& /*hints*/) {
  static const heif_error started = HEIF(init)(nullptr);
  check_heif(started);
  const auto context = heif_owner(HEIF(context_alloc)(), HEIF(context_free));
  HEIF(context_set_max_decoding_threads)(context.get(), 0);
  check_heif(HEIF(context_read_from_memory_without_copy)(context.get(), file.data(), file.size(),
                                                         nullptr));
  heif_image_handle* primary = nullptr;
  check_heif(HEIF(context_get_primary_image_handle)(context.get(), &primary));
  const auto handle = heif_owner(primary, HEIF(image_handle_release));
  check_size(HEIF(image_handle_get_width)(primary), HEIF(image_handle_get_height)(primary));

  const bool has_alpha = HEIF(image_handle_has_alpha_channel)(primary) != 0;
  const auto options = heif_owner(HEIF(decoding_options_alloc)(), HEIF(decoding_options_free));
  options->convert_hdr_to_8bit = 1;
  heif_image* decoded = nullptr;
  const heif_error result = HEIF(decode_image)(
      primary, &decoded, heif_colorspace_RGB,
      has_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, options.get());
  const auto owner = heif_owner(decoded, HEIF(image_release));
  check_heif(result);

  const int width = HEIF(image_get_width)(decoded, heif_channel_interleaved);
  const int height = HEIF(image_get_height)(decoded, heif_channel_interleaved);
  check_size(width, height);
  int stride = 0;
  uint8_t* rows = HEIF(image_get_plane)(decoded, heif_channel_interleaved, &stride);
  StoredImage image{black_pixels(width, height, has_alpha ? 4 : 3)};
  image.is_premultiplied = HEIF(image_handle_is_premultiplied_alpha)(primary) != 0;
  cv::cvtColor(cv::Mat(height, width, CV_8UC(image.pixels.channels), rows, stride),
               as_mat(image.pixels), has_alpha ? cv::COLOR_RGBA2BGRA : cv::COLOR_RGB2BGR);
  return image;
}

}  // namespace face::vision
