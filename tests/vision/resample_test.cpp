#include "kernels/resample.h"

#include <opencv2/imgproc.hpp>

#include "tests/testing.h"

namespace face::kernels {
namespace {

cv::Mat noise(cv::RNG& random, int channels) {
  cv::Mat levels(random.uniform(20, 90), random.uniform(20, 90), CV_8UC(channels));
  random.fill(levels, cv::RNG::UNIFORM, 0, 256);
  return levels.colRange(1, levels.cols - 2);
}

template <typename Level>
Raster<Level> raster(cv::Mat& image) {
  return {image.ptr<Level>(), image.cols, image.rows, image.step1()};
}

TEST(Resample, ShrinksAsOpenCVDoes) {
  cv::RNG random(1);
  for (int i = 0; i < 60; ++i) {
    cv::Mat from = noise(random, i % 2 == 0 ? 1 : 3);
    const double scale = random.uniform(0.07, 0.95);
    cv::Mat expected;
    cv::resize(from, expected, {}, scale, scale, cv::INTER_AREA);
    cv::Mat found(expected.size(), expected.type());
    shrink(raster<const uint8_t>(from), raster<uint8_t>(found), from.channels(), 1 / scale);
    EXPECT_LE(cv::norm(found, expected, cv::NORM_INF), 1) << scale;
    EXPECT_LE(cv::norm(found, expected, cv::NORM_L1),
              1 + 0.01 * found.rows * found.cols * found.channels())
        << scale;
  }
}

TEST(Resample, WarpsAsOpenCVDoesInsideAndBeyondTheEdges) {
  cv::RNG random(2);
  for (int i = 0; i < 60; ++i) {
    cv::Mat from = noise(random, 1);
    const double sigma = random.uniform(0.3, 8.0);
    cv::Matx23d to_from;
    random.fill(to_from, cv::RNG::UNIFORM, -2, 2);
    to_from(0, 2) = to_from(1, 2) = random.uniform(-10.0, 60.0);
    cv::Mat blurred;
    from.convertTo(blurred, CV_32F, 1.0 / 255);
    cv::GaussianBlur(blurred, blurred, {}, sigma, sigma, cv::BORDER_REPLICATE);
    cv::Mat expected;
    cv::warpAffine(blurred, expected, to_from, {37, 29}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                   cv::BORDER_REPLICATE);
    cv::Mat found(expected.size(), CV_32F);
    warp(raster<const uint8_t>(from), sigma, std::to_array(to_from.val), raster<float>(found));
    EXPECT_LT(cv::norm(found, expected, cv::NORM_INF), 1e-5) << sigma;
  }
}

}  // namespace
}  // namespace face::kernels
