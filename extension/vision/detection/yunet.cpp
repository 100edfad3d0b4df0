// Decodes YuNet's twelve outputs: at each of three strides, four arrays with a row per grid cell.
#include "vision/detection/yunet.h"

#include <algorithm>
#include <cmath>

#include <opencv2/core.hpp>

#include "support/error.h"

namespace face::vision {
namespace {

constexpr std::array strides = {8, 16, Yunet::coarsest_stride};

const std::vector<std::string>& output_names() {
  static const std::vector<std::string> names = {"cls_8",  "obj_8",  "bbox_8",  "kps_8",
                                                 "cls_16", "obj_16", "bbox_16", "kps_16",
                                                 "cls_32", "obj_32", "bbox_32", "kps_32"};
  return names;
}

// Positions are offsets from the cell's corner and sizes are logarithms, both in strides.
void add_guesses(std::span<const std::vector<float>> outputs, cv::Size image, int stride,
                 double least_score, std::vector<Guess>& guesses) {
  const auto& classes = outputs[0];
  const auto& objects = outputs[1];
  const auto& boxes = outputs[2];
  const auto& points = outputs[3];
  const size_t columns = image.width / stride;
  const size_t cells = columns * (image.height / stride);
  if (classes.size() != cells || objects.size() != cells || boxes.size() != 4 * cells ||
      points.size() != 10 * cells) {
    throw Error("the network's outputs at stride {} do not have YuNet's shapes", stride);
  }
  for (size_t cell = 0; cell < cells; ++cell) {
    const double score =
        std::sqrt(std::clamp(classes[cell], 0.F, 1.F) * std::clamp(objects[cell], 0.F, 1.F));
    if (score < least_score) continue;
    const size_t row = cell / columns;
    const Complex corner(cell % columns, row);
    const auto position = [&](const float* offset) {
      return (corner + Complex(offset[0], offset[1])) * static_cast<double>(stride);
    };
    const auto length = [&](float logarithm) {
      return std::exp(std::clamp<double>(logarithm, -4, 8)) * stride;
    };
    const float* box = &boxes[4 * cell];
    Guess guess{.box = {position(box), length(box[2]), length(box[3])}, .score = score};
    for (size_t i = 0; i < guess.points.size(); ++i) {
      guess.points[i] = position(&points[10 * cell + 2 * i]);
    }
    guesses.push_back(guess);
  }
}

// YuNet misses faces in underexposed photos, and was not trained on normalised ones.
double brightening(const cv::Mat& image) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(image.reshape(1), mean, deviation);
  return 160 / std::clamp(mean[0] + 2 * deviation[0], 20.0, 160.0);
}

}  // namespace

bool Yunet::has_outputs(const std::vector<std::string>& names) {
  return std::ranges::is_permutation(names, output_names());
}

std::vector<Guess> Yunet::scan(const cv::Mat& image, double least_score) const {
  Levels levels{.blue_first = true};
  levels.scale.fill(static_cast<float>(brightening(image)));
  // Nearly every photo needs only small views, whose sizes are few.
  constexpr size_t most_pixels_in_small_view = 96 * size_t{384};
  const auto sizes =
      image.total() <= most_pixels_in_small_view ? Network::Sizes::few : Network::Sizes::many;
  const auto outputs = network_.run(image, levels, sizes, output_names());
  std::vector<Guess> guesses;
  for (size_t level = 0; level < strides.size(); ++level) {
    add_guesses(std::span(outputs).subspan(4 * level, 4), image.size(), strides[level], least_score,
                guesses);
  }
  std::ranges::stable_sort(guesses, std::greater(), &Guess::score);
  return guesses;
}

}  // namespace face::vision
