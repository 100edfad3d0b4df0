#include "vision/networks/recogniser.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "support/error.h"
#include "vision/detection/yunet.h"
#include "vision/head.h"
#include "vision/mat.h"
#include "vision/networks/network.h"
#include "vision/pyramid.h"
#include "vision/quality.h"
#include "vision/render/synthetic.h"

namespace face::vision {
namespace {

constexpr size_t max_dimensions = 16384;

// A three-point fit would magnify a profile differently, so an absent mouth is placed first.
std::vector<Complex> five_points_in(const Region& region, Landmarks landmarks) {
  const std::optional<HeadPose> pose = estimate_pose(landmarks);
  if (!pose) throw Error("the face cannot be aligned without its eyes and nose tip");
  landmarks.merge(missing_landmarks(landmarks, pose->angles));
  std::vector<Complex> points;
  for (const std::string_view name : standard_landmarks) {
    const auto point = landmarks.find(name);
    if (point == landmarks.end()) throw Error("the face cannot be aligned without its {}", name);
    points.push_back((to_complex(point->second) - to_complex(region.origin)) * region.scale);
  }
  return points;
}

uint64_t key_of(const NetworkFiles& files, const InputConvention& convention) {
  ByteWriter writer({"FKEY", 1, "key"});
  convention.write(writer);
  return hash64(files.graph, hash64(files.weights, hash64(std::move(writer).seal())));
}

double cosine_of(const std::vector<float>& a, const std::vector<float>& b) {
  const auto dot = [](const std::vector<float>& x, const std::vector<float>& y) {
    return std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0, std::plus(),
                                 std::multiplies<double>());
  };
  return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

}  // namespace

Anchors arcface_anchors(int width, int height) {
  Anchors anchors = {{{38.2946, 51.6963},
                      {73.5318, 51.5014},
                      {56.0252, 71.7366},
                      {41.5493, 92.3655},
                      {70.7299, 92.2041}}};
  const double scale = height / 112.0;
  for (Point& anchor : anchors) {
    anchor = {anchor.x * scale + (width - height) / 2.0, anchor.y * scale};
  }
  return anchors;
}

InputConvention InputConvention::arcface() {
  InputConvention convention;
  convention.levels.mean.fill(127.5F);
  convention.levels.scale.fill(1 / 127.5F);
  return convention;
}

void InputConvention::write(ByteWriter& writer) const {
  writer.value<int32_t>(width);
  writer.value<int32_t>(height);
  writer.value<uint8_t>(levels.blue_first ? 1 : 0);
  writer.value<uint8_t>(levels.interleaved ? 1 : 0);
  writer.value(levels.mean);
  writer.value(levels.scale);
  writer.value(anchors);
}

InputConvention InputConvention::read(ByteReader& reader) {
  using Triple = std::array<float, 3>;
  const InputConvention convention{reader.value<int32_t>(),
                                   reader.value<int32_t>(),
                                   {reader.value<uint8_t>() != 0, reader.value<uint8_t>() != 0,
                                    reader.value<Triple>(), reader.value<Triple>()},
                                   reader.value<Anchors>()};
  reader.require(convention.is_valid(), "its network has an impossible input");
  return convention;
}

bool InputConvention::is_valid() const {
  const auto is_moderate = [](double number) { return std::abs(number) <= 1e4; };
  const auto is_near = [&](Point point) { return is_moderate(std::abs(to_complex(point))); };
  return std::min(width, height) >= shortest_side && std::max(width, height) <= longest_side &&
         std::ranges::all_of(levels.mean, is_moderate) &&
         std::ranges::all_of(levels.scale, is_moderate) && std::ranges::all_of(anchors, is_near) &&
         anchors[1].x - anchors[0].x >= 2 && anchors[3].y - anchors[0].y >= 2;
}

NetworkOutline outline_of(const NetworkFiles& files) {
  const auto [input, outputs] = Network(files).ports();
  if (Yunet::has_outputs(outputs)) {
    const int side = 2 * Yunet::coarsest_stride;
    Yunet(files).scan(cv::Mat::zeros(side, side, CV_8UC3), 1);
    return {.is_detector = true};
  }
  if (outputs.size() != 1) {
    throw Error("the network has {} outputs; expected YuNet's, or a recogniser's one vector",
                outputs.size());
  }
  if (input.size() != 4 || (input[1] != 3 && input[3] != 3) ||
      *std::max_element(input.begin() + 1, input.end()) > InputConvention::longest_side) {
    throw Error("the network's input is {}; expected colour images of up to {} pixels a side",
                fmt::join(input, " x "), InputConvention::longest_side);
  }
  const bool interleaved = input[1] != 3;
  return {.width = static_cast<int>(input[interleaved ? 2 : 3]),
          .height = static_cast<int>(input[interleaved ? 1 : 2]),
          .interleaved = interleaved};
}

Recogniser::Recogniser(NetworkFiles files, const InputConvention& convention,
                       std::optional<size_t> dimensions)
    : network_(std::make_shared<Network>(std::move(files))),
      convention_(convention),
      key_(key_of(network_->files(), convention)),
      dimensions_(dimensions
                      ? *dimensions
                      : vector_of(black_pixels(convention.width, convention.height, 3)).size()) {
  if (dimensions_ < 2 || dimensions_ > max_dimensions) {
    throw Error("the network gives {} values for a face; expected a vector of 2 to {}", dimensions_,
                max_dimensions);
  }
}

const NetworkFiles& Recogniser::files() const { return network_->files(); }

std::vector<float> Recogniser::vector_of(const Pixels& crop) const {
  return network_->run(as_mat(crop), convention_.levels, Network::Sizes::few).front();
}

Pixels Recogniser::align(const Image& face) const {
  if (!face.chip || face.chip->colour.pixels.data.empty()) {
    throw Error("a network needs the face's colour pixels, and this one has none");
  }
  std::array<Complex, standard_landmarks.size()> anchors;
  std::ranges::transform(convention_.anchors, anchors.begin(), to_complex);
  const Region& region = face.chip->colour;
  const Similarity to_crop = fit_similarity(five_points_in(region, face.landmarks), anchors);
  Pixels crop = black_pixels(convention_.width, convention_.height, 3);
  Pyramid(as_mat(region.pixels))
      .draw({1.0 / to_crop.factor, -to_crop.shift / to_crop.factor}, as_mat(crop));
  return crop;
}

std::vector<float> Recogniser::embed(const Image& face) const {
  // Whoever has the vector will ask for this too, and must not need the photo again.
  if (face.chip && face.measurements) Quality(face, {.colour = true});
  std::vector<float> vector = measure(face, key_, [&] { return vector_of(align(face)); });
  if (vector.size() != dimensions_) {
    throw Error("the network gave {} values for a face; expected {}", vector.size(), dimensions_);
  }
  return vector;
}

void Recogniser::require_distinct_vectors() const {
  constexpr int people = 6;
  constexpr double alike = 0.999;
  std::vector<float> first;
  for (int person = 0; person < people; ++person) {
    const auto [photo, landmarks] = render_synthetic(person, {}, 0);
    const std::vector<float> vector =
        embed({.landmarks = landmarks, .chip = std::make_shared<Chip>(Chip{.colour = {photo}})});
    if (person == 0) first = vector;
    if (cosine_of(first, vector) < alike) return;
  }
  throw Error(
      "different faces all get the same vector from this network, so its options are wrong; one "
      "that scales its own input takes levels from 0 to 255, which is the input sface");
}

}  // namespace face::vision
