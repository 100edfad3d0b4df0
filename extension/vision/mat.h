// Pixels as OpenCV matrices, and back. Only this layer's sources include it.
#pragma once

#include <opencv2/core/mat.hpp>
#include <opencv2/core/utility.hpp>

#include "vision/image.h"

namespace face::vision {

// Shares the pixels' memory, which must outlive it. Write through it only to pixels that you own.
inline cv::Mat as_mat(const Pixels& pixels) {
  return {pixels.height, pixels.width, CV_8UC(pixels.channels),
          const_cast<uint8_t*>(pixels.data.data())};
}

inline Pixels black_pixels(int width, int height, int channels) {
  return {width, height, channels,
          std::vector<uint8_t>(static_cast<size_t>(width) * height * channels)};
}

// A copy of an eight-bit matrix.
inline Pixels to_pixels(const cv::Mat& image) {
  Pixels pixels = black_pixels(image.cols, image.rows, image.channels());
  image.copyTo(as_mat(pixels));
  return pixels;
}

// OpenCV starts no threads inside one of its own loops. Callers already work on a photo per thread,
// and cv::setNumThreads would reconfigure the host.
template <typename Work>
void on_this_thread(Work work) {
  cv::parallel_for_(cv::Range(0, 1), [&](const cv::Range&) { work(); });
}

}  // namespace face::vision
