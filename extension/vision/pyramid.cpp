// Views are interpolated from the smallest halving that still has as many pixels as they do.
#include "vision/pyramid.h"

#include <opencv2/imgproc.hpp>

#include "vision/mat.h"

namespace face::vision {

void Pyramid::draw(const Similarity& to_image, cv::Mat view) {
  on_this_thread([&] {
    Similarity to_level = to_image;
    size_t level = 0;
    while ((std::abs(to_level.factor) >= 2 || is_too_long_to_warp(level)) && halve(level)) {
      to_level = to_shrunken(to_level, 2);
      ++level;
    }
    if (is_too_long_to_warp(level)) {
      view.setTo(0);
      return;
    }
    const auto [factor, shift] = to_level;
    const cv::Matx23d matrix(factor.real(), -factor.imag(), shift.real(),  //
                             factor.imag(), factor.real(), shift.imag());
    cv::warpAffine(levels_[level], view, matrix, view.size(),
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
  });
}

bool Pyramid::is_too_long_to_warp(size_t level) const {
  return std::max(levels_[level].cols, levels_[level].rows) >= SHRT_MAX;
}

bool Pyramid::halve(size_t level) {
  if (level + 1 < levels_.size()) return true;
  const cv::Size half = levels_[level].size() / 2;
  if (half.empty()) return false;
  cv::Mat halved;
  cv::resize(levels_[level](cv::Rect({}, half * 2)), halved, half, 0, 0, cv::INTER_AREA);
  levels_.push_back(halved);
  return true;
}

}  // namespace face::vision
