#include "vision/features.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

namespace face::vision {
namespace {

cv::Mat as_mat(Crop& crop) { return {crop.height, crop.width, CV_32F, crop.pixels.data()}; }

// Normal noise at `knots` x `knots` points, interpolated over the crop.
cv::Mat smooth_noise(const Crop& crop, int knots, double deviation, Random& random) {
  cv::Mat_<float> coarse(knots, knots);
  for (float& value : coarse) value = static_cast<float>(deviation * random.normal());
  cv::Mat field;
  cv::resize(coarse, field, {crop.width, crop.height}, 0, 0, cv::INTER_CUBIC);
  return field;
}

// Broad noise, as from misplaced landmarks or the lamp, plus finer noise, as from an expression.
cv::Mat two_scale_noise(const Crop& crop, double broad, double fine, Random& random) {
  const cv::Mat field = smooth_noise(crop, 2, broad, random);
  return field + smooth_noise(crop, 6, fine, random);
}

}  // namespace

Crop normalise_contrast(Crop crop) {
  constexpr double target_mean = 0.5;
  constexpr double target_deviation = 0.2;
  constexpr double one_grey_level = 1.0 / 255;
  cv::Mat image = as_mat(crop);
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(image, mean, deviation);
  const double gain = target_deviation / std::max(deviation[0], one_grey_level);
  image.convertTo(image, CV_32F, gain, target_mean - gain * mean[0]);
  return crop;
}

Crop shift_circularly(const Crop& crop) {
  Crop shifted = crop;
  for (int y = 0; y < crop.height; ++y) {
    const auto row = crop.pixels.begin() + (y + crop.height / 2) % crop.height * crop.width;
    std::rotate_copy(row, row + crop.width / 2, row + crop.width,
                     shifted.pixels.begin() + y * crop.width);
  }
  return shifted;
}

Crop disturb(Crop crop, Random& random) {
  const double movement = 0.02 * crop.width;
  cv::Mat_<float> from_x = two_scale_noise(crop, movement, movement, random);
  cv::Mat_<float> from_y = two_scale_noise(crop, movement, movement, random);
  for (int y = 0; y < crop.height; ++y) {
    for (int x = 0; x < crop.width; ++x) {
      from_x(y, x) += static_cast<float>(x);
      from_y(y, x) += static_cast<float>(y);
    }
  }
  cv::Mat deformed;
  cv::remap(as_mat(crop), deformed, from_x, from_y, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  cv::Mat gain;
  cv::exp(two_scale_noise(crop, 0.15, 0.05, random), gain);
  cv::multiply(deformed, gain, as_mat(crop));
  return crop;
}

}  // namespace face::vision
