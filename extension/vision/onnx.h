// Runs an ONNX network on OpenCV's DNN module.
#pragma once

#include <string>
#include <vector>

#include <opencv2/core/mat.hpp>

#include "support/bytes.h"
#include "vision/pool.h"

namespace face::vision {

// Safe to use from several threads at once. Throws Error for whatever OpenCV cannot load or run.
class Network {
 public:
  explicit Network(ByteView onnx);
  ~Network();

  std::vector<std::string> output_names() const;

  // `input` is 1 x channels x height x width. Gives each named output's values, flattened.
  std::vector<std::vector<float>> run(const cv::Mat& input,
                                      const std::vector<std::string>& outputs) const;

 private:
  struct Copy;

  template <typename Work>
  auto with_copy(Work work) const;

  Pool<Copy> copies_;
  Bytes onnx_;
};

}  // namespace face::vision
