#include "vision/features.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "vision/mat.h"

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

using Histogram = cv::Vec<float, orientation_bins>;

// Each pixel's gradient, shared between the two nearest directions. They average 1 in all.
cv::Mat_<Histogram> oriented_gradients(const Crop& crop) {
  constexpr double faintest_gradient = 0.004;  // keeps the noise of a blank crop small
  const auto level = [&](int x, int y) {
    return crop
        .pixels[std::clamp(y, 0, crop.height - 1) * crop.width + std::clamp(x, 0, crop.width - 1)];
  };
  cv::Mat_<Histogram> gradients(crop.height, crop.width, Histogram::zeros());
  double total = 0;
  for (int y = 0; y < crop.height; ++y) {
    for (int x = 0; x < crop.width; ++x) {
      const float across = level(x + 1, y) - level(x - 1, y);
      const float down = level(x, y + 1) - level(x, y - 1);
      const float strength = std::sqrt(across * across + down * down);
      const float direction = cv::fastAtan2(down, across) * (orientation_bins / 360.0F);
      const int bin = static_cast<int>(direction);
      const float share = direction - static_cast<float>(bin);
      gradients(y, x)[bin % orientation_bins] = strength * (1 - share);
      gradients(y, x)[(bin + 1) % orientation_bins] = strength * share;
      total += strength;
    }
  }
  gradients *= 1 / (total / static_cast<double>(gradients.total()) + faintest_gradient);
  return gradients;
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
  const double movement = 0.005 * crop.width;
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

std::vector<float> orientation_maps(const Crop& crop) {
  constexpr double pooling = 0.7 * orientation_cell;
  cv::Mat_<Histogram> cells;
  on_this_thread([&] {
    // Averaging pairs of pixels before and after the blur costs a quarter, and centres the cells.
    cv::Mat halved;
    cv::resize(oriented_gradients(crop), halved, {}, 0.5, 0.5, cv::INTER_AREA);
    cv::GaussianBlur(halved, halved, {}, pooling / 2, pooling / 2, cv::BORDER_REPLICATE);
    cv::resize(halved, cells, cv::Size(crop.width, crop.height) / orientation_cell, 0, 0,
               cv::INTER_AREA);
  });
  std::vector<float> maps = cells.reshape(1, 1);
  for (float& value : maps) value = std::cbrt(value);
  return maps;
}

}  // namespace face::vision
