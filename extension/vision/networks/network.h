// Runs a network from a colour image to arrays of numbers, on OpenVINO.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <opencv2/core/mat.hpp>

#include "vision/networks/published.h"
#include "vision/networks/recogniser.h"
#include "vision/pool.h"

namespace face::vision {

// Safe to use from several threads at once. Nothing is compiled until it is run. Throws Error for
// whatever OpenVINO cannot load or run.
class Network {
 public:
  // A network runs faster if it is compiled for one size of image, and compiling is slow.
  enum class Sizes { few, many };

  struct Ports {
    std::vector<int64_t> input;  // its shape, with 0 where any length will do
    std::vector<std::string> outputs;
  };

  explicit Network(NetworkFiles files);
  ~Network();

  const NetworkFiles& files() const { return files_; }
  Ports ports() const;

  // Gives each named output's values, flattened; without names, those of the only output.
  std::vector<std::vector<float>> run(const cv::Mat& image, const Levels& levels, Sizes sizes,
                                      std::span<const std::string> outputs = {}) const;

 private:
  struct Copy;
  using Shape = std::array<int64_t, 4>;

  Copy compile(const Shape& shape) const;
  const Pool<Copy>& copies_for(const Shape& shape) const;

  NetworkFiles files_;
  mutable std::mutex mutex_;
  mutable std::map<Shape, Pool<Copy>> copies_;
};

}  // namespace face::vision
