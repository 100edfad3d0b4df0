// BMP, through stb_image. That reads only the plainest layout rightly, and paints missing rows
// black, so a file is first checked and laid out again: one kind of header, no gaps and no runs.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <opencv2/imgproc.hpp>
#include <stb_image.h>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

constexpr size_t bmp_file_header = 14;
constexpr size_t os2_header = 12;  // with 16-bit sides and three bytes a colour
constexpr size_t plain_header = 108;
constexpr size_t masks_start = 54;

enum BmpCompression { uncompressed, runs_of_8, runs_of_4, bit_fields, with_alpha_field = 6 };

template <Plain T>
int64_t header_field(ByteView file, size_t offset) {
  T field;
  if (file.size() < offset + sizeof field) throw cut_short("BMP");
  std::memcpy(&field, &file[offset], sizeof field);
  return field;
}

struct BmpHeader {
  explicit BmpHeader(ByteView file)
      : pixels_start(header_field<uint32_t>(file, 10)), size(header_field<uint32_t>(file, 14)) {
    const bool is_os2 = size == os2_header;
    width = is_os2 ? header_field<uint16_t>(file, 18) : header_field<int32_t>(file, 18);
    height = is_os2 ? header_field<uint16_t>(file, 20) : header_field<int32_t>(file, 22);
    bits = header_field<uint16_t>(file, is_os2 ? 24 : 28);
    compression = size < 20 ? 0 : header_field<uint32_t>(file, 30);
    if (size < os2_header || pixels_start < bmp_file_header + size) {
      throw unreadable("BMP", "its header is damaged");
    }
    if (pixels_start > file.size()) throw cut_short("BMP");
    check_size(width, rows());
    const bool has_depth =
        bits == 1 || bits == 4 || bits == 8 || bits == 16 || bits == 24 || bits == 32;
    if (!has_depth ||
        !(compression == uncompressed || has_runs() || (has_masks() && bits % 16 == 0))) {
      throw unreadable(
          "BMP", fmt::format("it has {} bits a pixel, and compression {}", bits, compression));
    }
  }

  int64_t rows() const { return std::abs(height); }
  bool has_runs() const {
    return (compression == runs_of_8 && bits == 8) || (compression == runs_of_4 && bits == 4);
  }
  bool has_masks() const { return compression == bit_fields || compression == with_alpha_field; }
  size_t row_size(int64_t depth) const { return (width * depth + 31) / 32 * 4; }

  size_t pixels_start;
  size_t size;
  int64_t width = 0;
  int64_t height = 0;  // negative if the top row comes first
  int64_t bits = 0;
  int64_t compression = 0;
};

// Appends rows of one byte a pixel. Pixels that the runs pass over have the first colour.
void expand_runs(const BmpHeader& header, ByteView runs, Bytes& plain) {
  const size_t start = plain.size();
  plain.resize(start + header.row_size(8) * header.rows());
  size_t next = 0;
  const auto take = [&] { return header_field<uint8_t>(runs, next++); };
  int64_t x = 0;
  int64_t y = 0;
  const auto put = [&](int64_t byte, int64_t place) {
    const int64_t index = header.bits == 8 ? byte : place % 2 == 0 ? byte >> 4 : byte & 15;
    if (x < header.width) plain[start + y * header.row_size(8) + x] = index;
    ++x;
  };
  while (y < header.rows()) {
    const int64_t count = take();
    const int64_t value = take();
    if (count > 0) {
      for (int64_t i = 0; i < count; ++i) put(value, i);
    } else if (value == 0) {
      x = 0;
      ++y;
    } else if (value == 1) {
      return;
    } else if (value == 2) {
      x += take();
      y += take();
    } else {  // so many pixels follow as they are, padded to an even number of bytes
      for (int64_t i = 0; i < value; ++i)
        put(header_field<uint8_t>(runs, next + i * header.bits / 8), i);
      next += (value * header.bits + 15) / 16 * 2;
    }
  }
}

Bytes plain_bmp(ByteView file, const BmpHeader& header, uint32_t alpha_mask) {
  const int64_t bits = header.has_runs() ? 8 : header.bits;
  const size_t colours = bits <= 8 ? size_t{1} << bits : 0;
  Bytes plain(bmp_file_header + plain_header + 4 * colours);
  const auto set = [&](size_t offset, int64_t value) {
    const auto field = static_cast<uint32_t>(value);
    std::memcpy(&plain[offset], &field, sizeof field);
  };
  std::copy_n("BM", 2, plain.begin());
  set(10, std::ssize(plain));
  set(14, plain_header);
  set(18, header.width);
  set(22, header.height);
  set(26, bits << 16 | 1);  // and one plane
  if (header.has_masks()) {
    set(30, bit_fields);
    for (const size_t at : {masks_start, masks_start + 4, masks_start + 8})
      set(at, header_field<uint32_t>(file, at));
    set(masks_start + 12, alpha_mask);
  }
  const ByteView palette = file.first(header.pixels_start).subspan(bmp_file_header + header.size);
  const size_t entry = header.size == os2_header ? 3 : 4;
  for (size_t i = 0; i < std::min(colours, palette.size() / entry); ++i) {
    std::copy_n(&palette[i * entry], 3, &plain[bmp_file_header + plain_header + 4 * i]);
  }

  const ByteView pixels = file.subspan(header.pixels_start);
  const size_t size = header.row_size(bits) * header.rows();
  if (header.has_runs()) {
    expand_runs(header, pixels, plain);
    return plain;
  }
  if (pixels.size() < size) throw cut_short("BMP");
  plain.insert(plain.end(), pixels.begin(), pixels.begin() + size);
  return plain;
}

}  // namespace

StoredImage read_bmp(ByteView file, const Hints& /*hints*/) {
  const BmpHeader header(file);
  const bool has_fourth_mask =
      header.compression == with_alpha_field || (header.has_masks() && header.size >= 56);
  const uint32_t alpha_mask = has_fourth_mask ? header_field<uint32_t>(file, masks_start + 12) : 0;
  const Bytes plain = plain_bmp(file, header, alpha_mask);
  const int channels = alpha_mask != 0 ? 4 : 3;
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> rgb(
      stbi_load_from_memory(plain.data(), static_cast<int>(plain.size()), &width, &height, nullptr,
                            channels),
      stbi_image_free);
  if (!rgb) throw unreadable("BMP", "its header is damaged");

  // Some programs declare an alpha channel and leave it zero.
  const cv::Mat stored(height, width, CV_8UC(channels), rgb.get());
  const bool has_alpha = channels == 4 && cv::sum(stored)[3] > 0;
  StoredImage image{black_pixels(width, height, has_alpha ? 4 : 3)};
  cv::cvtColor(stored, as_mat(image.pixels), has_alpha ? cv::COLOR_RGBA2BGRA : cv::COLOR_RGB2BGR);
  return image;
}

}  // namespace face::vision
