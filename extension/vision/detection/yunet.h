// The YuNet network (Wu, Peng & Yu, 2023): from an image to each grid cell's guess at a face.
#pragma once

#include <array>
#include <vector>

#include "vision/detection/search.h"
#include "vision/networks/network.h"

namespace face::vision {

struct Guess {
  Box box;
  std::array<Complex, standard_landmarks.size()> points;
  double score = 0;  // 0 to 1
};

class Yunet {
 public:
  static constexpr int coarsest_stride = 32;

  explicit Yunet(NetworkFiles files) : network_(std::move(files)) {}

  // False for a network of another kind.
  static bool has_outputs(const std::vector<std::string>& names);

  // Best first. The sides of the colour `image` are multiples of coarsest_stride.
  std::vector<Guess> scan(const cv::Mat& image, double least_score) const;

 private:
  Network network_;
};

}  // namespace face::vision
