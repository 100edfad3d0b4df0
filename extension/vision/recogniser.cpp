// Networks that turn an aligned face into a vector, as SFace and ArcFace do.
#include <array>

#include <opencv2/dnn.hpp>

#include "support/error.h"
#include "vision/head.h"
#include "vision/mat.h"
#include "vision/network.h"
#include "vision/onnx.h"
#include "vision/pyramid.h"

namespace face::vision {
namespace {

constexpr int crop_size = 112;
constexpr size_t max_dimensions = 16384;

// Where these networks were trained to see the standard landmarks.
constexpr std::array<Complex, standard_landmarks.size()> anchors = {{{38.2946, 51.6963},
                                                                     {73.5318, 51.5014},
                                                                     {56.0252, 71.7366},
                                                                     {41.5493, 92.3655},
                                                                     {70.7299, 92.2041}}};

std::vector<float> vector_of(const Network& network, const Pixels& crop,
                             InputConvention convention) {
  const std::vector<std::string> outputs = network.output_names();
  if (outputs.size() != 1) {
    throw Error("the network has {} outputs; expected YuNet's, or a recogniser's one vector",
                outputs.size());
  }
  const bool centred = convention == InputConvention::arcface;
  const cv::Mat input = cv::dnn::blobFromImage(as_mat(crop), centred ? 1 / 127.5 : 1, {},
                                               cv::Scalar::all(centred ? 127.5 : 0),
                                               /*swapRB=*/true);
  return network.run(input, outputs).at(0);
}

// A three-point fit would magnify a profile differently, so an absent mouth is placed first.
std::vector<Complex> five_points_in_chip(const Image& face) {
  const std::optional<HeadPose> pose = estimate_pose(face.landmarks);
  if (!pose) throw Error("the face cannot be aligned without its eyes and nose tip");
  Landmarks landmarks = face.landmarks;
  landmarks.merge(missing_landmarks(landmarks, pose->angles));
  std::vector<Complex> points;
  for (const std::string_view name : standard_landmarks) {
    const auto point = landmarks.find(name);
    if (point == landmarks.end()) throw Error("the face cannot be aligned without its {}", name);
    points.push_back((to_complex(point->second) - to_complex(face.chip->origin)) *
                     face.chip->scale);
  }
  return points;
}

}  // namespace

Recogniser::Recogniser(ByteView onnx, InputConvention convention)
    : network_(std::make_shared<Network>(onnx)),
      convention_(convention),
      identity_(hash64(onnx, static_cast<uint64_t>(convention))),
      dimensions_(vector_of(*network_, black_pixels(crop_size, crop_size, 3), convention).size()) {
  if (dimensions_ < 2 || dimensions_ > max_dimensions) {
    throw Error("the network gives {} values for a face; expected a vector of 2 to {}", dimensions_,
                max_dimensions);
  }
}

Pixels Recogniser::align(const Image& face) {
  if (!face.chip || face.chip->colour.data.empty()) {
    throw Error("a network needs the face's colour pixels, and this one has none");
  }
  const Similarity to_crop = fit_similarity(five_points_in_chip(face), anchors);
  Pixels crop = black_pixels(crop_size, crop_size, 3);
  Pyramid(as_mat(face.chip->colour))
      .draw({1.0 / to_crop.factor, -to_crop.shift / to_crop.factor}, as_mat(crop));
  return crop;
}

std::vector<float> Recogniser::embed(const Image& face) const {
  if (!face.chip) throw Error("a network needs the face's pixels, and this one has none");
  const std::lock_guard lock(face.chip->embeddings->mutex);
  std::vector<float>& vector = face.chip->embeddings->by_network[identity_];
  if (vector.empty()) vector = vector_of(*network_, align(face), convention_);
  if (vector.size() != dimensions_) {
    throw Error("the network gave {} values for a face; expected {}", vector.size(), dimensions_);
  }
  return vector;
}

}  // namespace face::vision
