// An OpenCV network keeps its activations inside itself, so each thread runs a copy of its own.
#include "vision/onnx.h"

#include <algorithm>

#include <opencv2/dnn.hpp>

#include "support/error.h"
#include "vision/mat.h"
#include "vision/network.h"

namespace face::vision {
namespace {

// The copies of a large network together stay within the limit on one.
size_t allowed_copies(ByteView onnx) {
  if (onnx.empty() || onnx.size() > max_network_bytes) {
    throw Error("the network has {} bytes; expected an ONNX file of up to {} MB", onnx.size(),
                max_network_bytes / 1'000'000);
  }
  return max_network_bytes / onnx.size();
}

std::vector<float> values_of(const cv::Mat& output) {
  if (output.type() != CV_32F || !output.isContinuous() || !cv::checkRange(output)) {
    throw Error("the network's output is not made of finite floating-point numbers");
  }
  return {output.ptr<float>(), output.ptr<float>() + output.total()};
}

}  // namespace

struct Network::Copy {
  cv::dnn::Net net;
};

Network::Network(ByteView onnx)
    : copies_([this] { return Copy{cv::dnn::readNetFromONNX(onnx_)}; }, allowed_copies(onnx)),
      onnx_(onnx.begin(), onnx.end()) {}

Network::~Network() = default;

template <typename Work>
auto Network::with_copy(Work work) const {
  try {
    return copies_.use([&](Copy& copy) { return work(copy.net); });
  } catch (const cv::Exception& failure) {
    throw Error("OpenCV {} cannot run this file as an ONNX network: {}", CV_VERSION,
                quote(failure.err));
  }
}

std::vector<std::string> Network::output_names() const {
  return with_copy([](cv::dnn::Net& net) { return net.getUnconnectedOutLayersNames(); });
}

std::vector<std::vector<float>> Network::run(const cv::Mat& input,
                                             const std::vector<std::string>& outputs) const {
  return with_copy([&](cv::dnn::Net& net) {
    std::vector<cv::Mat> results;
    net.setInput(input);
    on_this_thread([&] { net.forward(results, outputs); });
    std::vector<std::vector<float>> values(results.size());
    std::ranges::transform(results, values.begin(), values_of);
    return values;
  });
}

}  // namespace face::vision
