// JPEG through libjpeg's full interface, which alone tells a harmless warning from lost pixels.
#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>

#include <jpeglib.h>

// After jpeglib.h, whose configuration decides which message codes exist.
#include <cmath>

#include <jerror.h>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;
constexpr int max_scans = 100;  // encoders write about ten, and each is a pass over the image

// Oddities of real cameras and editors that leave every pixel intact.
bool is_harmless(const jpeg_decompress_struct& info) {
  const int warning = info.err->msg_code;
  return warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_NOT_SEQUENTIAL ||
         warning == JWRN_JFIF_MAJOR || warning == JWRN_ADOBE_XFORM;
}

// Adobe's convention stores each ink inverted, so that a colour is its ink's value times black's.
Pixels inks_to_colour(const Pixels& inks) {
  Pixels colour = black_pixels(inks.width, inks.height, 3);
  for (size_t pixel = 0; pixel < inks.data.size() / 4; ++pixel) {
    const uint8_t* cmyk = &inks.data[4 * pixel];
    for (int ink = 0; ink < 3; ++ink) colour.data[3 * pixel + 2 - ink] = cmyk[ink] * cmyk[3] / 255;
  }
  return colour;
}

class JpegReader {
 public:
  JpegReader() {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = [](j_common_ptr info) { std::longjmp(of(info).on_failure_, 1); };
    errors_.emit_message = [](j_common_ptr info, int level) {
      if (level >= 0) return;
      // libjpeg supplies the missing end marker, and warns again if pixels are missing too.
      const bool at_end = info->err->msg_code == JWRN_JPEG_EOF;
      of(info).lacks_end_ |= at_end;
      if (!at_end && !is_harmless(of(info).info_)) info->err->error_exit(info);
    };
    progress_.progress_monitor = [](j_common_ptr info) {
      if (of(info).has_too_many_scans()) info->err->error_exit(info);
    };
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&info_); }

  // libjpeg reports a failure by jumping back here, so nothing below may need a destructor.
  void read(ByteView file, const Hints& hints, StoredImage& image) {
    if (setjmp(on_failure_) != 0) throw failure();
    jpeg_create_decompress(&info_);
    info_.progress = &progress_;
    jpeg_mem_src(&info_, file.data(), file.size());
    jpeg_save_markers(&info_, exif_marker, 0xFFFF);
    jpeg_read_header(&info_, TRUE);
    check_size(info_.image_width, info_.image_height);
    image.orientation = orientation();
    if (info_.out_color_space == JCS_RGB) {
      info_.out_color_space = hints.channels == Channels::grey ? JCS_GRAYSCALE : JCS_EXT_BGR;
    }
    info_.scale_denom = image.step = choose_step(hints);
    jpeg_start_decompress(&info_);
    if (hints.window != nullptr && image.orientation == upright && info_.output_components == 1) {
      return read_window(*hints.window, image.step, image.pixels);
    }
    read_rows(image.pixels);
    if (lacks_end_ && !has_every_scan()) throw cut_short("JPEG");
    jpeg_finish_decompress(&info_);
  }

 private:
  static JpegReader& of(j_common_ptr info) { return *static_cast<JpegReader*>(info->client_data); }

  bool has_too_many_scans() const { return info_.input_scan_number > max_scans; }

  // A cut between scans gives no second warning, nor does any cut of arithmetic coding.
  bool has_every_scan() const {
    for (int component = 0; component < info_.num_components; ++component) {
      if (info_.comp_info[component].quant_table == nullptr) return false;
      if (info_.coef_bits == nullptr) continue;
      const auto lacks_bits = [](int bits) { return bits != 0; };
      if (std::ranges::any_of(info_.coef_bits[component], lacks_bits)) return false;
    }
    return info_.arith_code == FALSE;
  }

  // XMP uses the same marker as EXIF, and may come first.
  int orientation() const {
    for (const auto* marker = info_.marker_list; marker != nullptr; marker = marker->next) {
      const ByteView block(marker->data, marker->data_length);
      if (text_of(block).starts_with(exif_signature)) return exif_orientation(block);
    }
    return upright;
  }

  // A step that left a partial pixel at one edge would shift the image when it is flipped.
  int choose_step(const Hints& hints) const {
    for (const int step : {8, 4, 2}) {
      const bool divides = info_.image_width % step == 0 && info_.image_height % step == 0;
      const auto side = static_cast<int>(std::max(info_.image_width, info_.image_height));
      if (divides && step <= hints.largest_step && side / step >= hints.enough_side) return step;
    }
    return 1;
  }

  // Memory is touched row by row, so a file that only claims to be large costs none.
  void read_rows(Pixels& pixels) {
    pixels.width = static_cast<int>(info_.output_width);
    pixels.height = static_cast<int>(info_.output_height);
    pixels.channels = info_.output_components;
    const size_t row_size = static_cast<size_t>(pixels.width) * pixels.channels;
    pixels.data.reserve(row_size * pixels.height);
    while (info_.output_scanline < info_.output_height) {
      pixels.data.resize(row_size * (info_.output_scanline + 1));
      JSAMPROW row = &pixels.data[row_size * info_.output_scanline];
      jpeg_read_scanlines(&info_, &row, 1);
    }
  }

  void read_window(const Window& window, int step, Pixels& pixels) {
    const auto within = [&](double at, JDIMENSION size) {
      return static_cast<JDIMENSION>(std::fmin(std::fmax(at / step, 0), size - 1));
    };
    JDIMENSION left = within(window.top_left.x, info_.output_width);
    JDIMENSION width = within(window.bottom_right.x, info_.output_width) + 1 - left;
    const JDIMENSION bottom = within(window.bottom_right.y, info_.output_height);
    pixels.width = static_cast<int>(info_.output_width);
    pixels.height = static_cast<int>(info_.output_height);
    pixels.data.resize(size_t{info_.output_width} * info_.output_height);
    jpeg_crop_scanline(&info_, &left, &width);
    jpeg_skip_scanlines(&info_, within(window.top_left.y, info_.output_height));
    while (info_.output_scanline <= bottom) {
      JSAMPROW row = &pixels.data[size_t{info_.output_scanline} * pixels.width + left];
      jpeg_read_scanlines(&info_, &row, 1);
    }
  }

  Error failure() {
    if (has_too_many_scans()) return Error("the JPEG file has more than {} scans", max_scans);
    if (lacks_end_) return cut_short("JPEG");
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message.data());
    return unreadable("JPEG", message.data());
  }

  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf on_failure_{};
  bool lacks_end_ = false;
};

}  // namespace

StoredImage read_jpeg(ByteView file, const Hints& hints) {
  StoredImage image;
  JpegReader().read(file, hints, image);
  if (image.pixels.channels == 4) image.pixels = inks_to_colour(image.pixels);
  if (image.pixels.channels != 1 && image.pixels.channels != 3) {
    throw unreadable("JPEG", "it is neither grey, colour nor CMYK");
  }
  return image;
}

}  // namespace face::vision
