// An image with its halvings, from which any view is drawn at a cost set by the view's size.
#pragma once

#include <vector>

#include <opencv2/core/mat.hpp>

#include "vision/similarity.h"

namespace face::vision {

// The same map into a copy of the image in which each pixel averages `step` x `step` of its own.
inline Similarity to_shrunken(const Similarity& to_image, double step) {
  return {to_image.factor / step, (to_image.shift - Complex(1, 1) * ((step - 1) / 2)) / step};
}

class Pyramid {
 public:
  // Shares the image's memory.
  explicit Pyramid(const cv::Mat& image) : levels_{image} {}

  cv::Size size() const { return levels_.front().size(); }

  // Fills `view`, whose pixel p shows the image's point to_image(p). Black lies beyond the image.
  void draw(const Similarity& to_image, cv::Mat view);

 private:
  // OpenCV's warp addresses pixels with 16 bits.
  bool is_too_long_to_warp(size_t level) const;

  // Makes the level after this one, unless it would have no pixels.
  bool halve(size_t level);

  std::vector<cv::Mat> levels_;
};

}  // namespace face::vision
