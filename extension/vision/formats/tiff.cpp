// The first image of a TIFF file. Handlers are set per file, since libtiff's global ones are the
// host's.
#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include <opencv2/imgproc.hpp>
#include <tiffio.h>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

// The file as libtiff sees it, and what went wrong with it.
struct Source {
  ByteView file;
  toff_t position = 0;
  bool overrun = false;  // libtiff itself shrugs off a missing tag, even the palette
  std::array<char, 200> message{};

  static Source& of(void* handle) { return *static_cast<Source*>(handle); }
  Error failure() const { return overrun ? cut_short("TIFF") : unreadable("TIFF", message.data()); }
};

tmsize_t read_source(thandle_t handle, void* buffer, tmsize_t size) {
  Source& source = Source::of(handle);
  const ByteView rest = source.file.subspan(std::min<toff_t>(source.position, source.file.size()));
  const tmsize_t count = std::min<tmsize_t>(size, std::ssize(rest));
  std::copy_n(rest.data(), count, static_cast<uint8_t*>(buffer));
  source.position += count;
  source.overrun |= count < size;
  return count;
}

toff_t seek_source(thandle_t handle, toff_t offset, int whence) {
  Source& source = Source::of(handle);
  if (whence == SEEK_CUR) offset += source.position;
  if (whence == SEEK_END) offset += source.file.size();
  return source.position = offset;
}

int keep_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format,
               va_list values) {
  auto& message = Source::of(handle).message;
  std::vsnprintf(message.data(), message.size(), format, values);
  return 1;
}

std::unique_ptr<TIFF, decltype(&TIFFClose)> open_tiff(Source& source) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), max_photo_bytes);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, &source);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
  const auto no_write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; };
  const auto no_close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t handle) -> toff_t { return Source::of(handle).file.size(); };
  return {TIFFClientOpenExt("photo", "rm", &source, read_source, no_write, seek_source, no_close,
                            size, nullptr, nullptr, options.get()),
          TIFFClose};
}

// libtiff's own conversion keeps the upper byte of 16, which a camera may have left empty. This
// reads the layout in which cameras write: grey or RGB, in strips.
std::optional<Pixels> read_deep_tiff(TIFF* tiff, const Source& source, int width, int height) {
  const auto tag = [&](uint32_t name) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, name, &value);
    return value;
  };
  const int channels = tag(TIFFTAG_SAMPLESPERPIXEL);
  const size_t row_length = static_cast<size_t>(width) * channels;
  if (tag(TIFFTAG_BITSPERSAMPLE) != 16 || tag(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT ||
      (channels != 1 && channels != 3) || TIFFIsTiled(tiff) != 0 ||
      tag(TIFFTAG_PHOTOMETRIC) != (channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB) ||
      TIFFScanlineSize64(tiff) != 2 * row_length) {
    return std::nullopt;
  }
  std::vector<uint16_t> samples;
  for (int row = 0; row < height; ++row) {
    samples.resize(samples.size() + row_length);
    if (TIFFReadScanline(tiff, &samples[row * row_length], row) < 0 || source.overrun)
      throw source.failure();
  }
  Pixels pixels = from_16_bits(samples, width, height, channels);
  if (channels == 3) cv::cvtColor(as_mat(pixels), as_mat(pixels), cv::COLOR_RGB2BGR);
  return pixels;
}

}  // namespace

StoredImage read_tiff(ByteView file, const Hints& /*hints*/) {
  Source source{file};
  const auto tiff = open_tiff(source);
  if (!tiff) throw source.failure();
  uint32_t width = 0;
  uint32_t height = 0;
  uint16_t orientation = upright;
  TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &height);
  TIFFGetField(tiff.get(), TIFFTAG_ORIENTATION, &orientation);
  check_size(width, height);
  if (auto deep = read_deep_tiff(tiff.get(), source, width, height))
    return {std::move(*deep), orientation};

  // libtiff can flip but not turn, so it is asked to leave the rows as they are stored.
  cv::Mat rgba(static_cast<int>(height), static_cast<int>(width), CV_8UC4);
  const int complete = TIFFReadRGBAImageOriented(tiff.get(), width, height, rgba.ptr<uint32_t>(),
                                                 orientation, /*stop on error*/ 1);
  if (complete == 0 || source.overrun) throw source.failure();
  StoredImage image{black_pixels(rgba.cols, rgba.rows, 4), orientation};
  image.is_premultiplied = true;
  cv::cvtColor(rgba, as_mat(image.pixels), cv::COLOR_RGBA2BGRA);
  return image;
}

}  // namespace face::vision
