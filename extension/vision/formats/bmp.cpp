// Uncompressed BMP, through stb_image.
#include <cstdlib>
#include <cstring>
#include <memory>

#include <opencv2/imgproc.hpp>
#include <stb_image.h>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

template <Plain T>
int64_t header_field(ByteView file, size_t offset) {
  T field;
  if (file.size() < offset + sizeof field) throw cut_short("BMP");
  std::memcpy(&field, &file[offset], sizeof field);
  return field;
}

// stb_image would paint missing rows black.
void check_header(ByteView file) {
  constexpr int64_t windows_header_size = 40;
  if (header_field<uint32_t>(file, 14) < windows_header_size) {
    throw unreadable("BMP", "it has no Windows bitmap header");
  }
  const int64_t pixels_start = header_field<uint32_t>(file, 10);
  const int64_t width = header_field<int32_t>(file, 18);
  const int64_t height = std::abs(header_field<int32_t>(file, 22));  // negative if top-down
  const int64_t bits_per_pixel = header_field<uint16_t>(file, 28);
  const int64_t compression = header_field<uint32_t>(file, 30);
  if (compression == 1 || compression == 2) throw unreadable("BMP", "it is run-length encoded");
  check_size(width, height);
  const int64_t row_size = (width * bits_per_pixel + 31) / 32 * 4;
  if (std::ssize(file) < pixels_start + row_size * height) throw cut_short("BMP");
}

}  // namespace

StoredImage read_bmp(ByteView file, const Hints& /*hints*/) {
  check_header(file);
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> rgb(
      stbi_load_from_memory(file.data(), static_cast<int>(file.size()), &width, &height, nullptr,
                            STBI_rgb),
      stbi_image_free);
  if (!rgb) throw unreadable("BMP", "its header is damaged");
  StoredImage image{black_pixels(width, height, 3)};
  cv::cvtColor(cv::Mat(height, width, CV_8UC3, rgb.get()), as_mat(image.pixels), cv::COLOR_RGB2BGR);
  return image;
}

}  // namespace face::vision
