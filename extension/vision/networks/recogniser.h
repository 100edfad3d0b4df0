// Networks that turn an aligned face into a vector.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "vision/image.h"
#include "vision/networks/published.h"

namespace face::vision {

// How levels from 0 to 255 become a network's input: (level - mean) * scale, by its own channels.
struct Levels {
  bool blue_first = false;
  bool interleaved = false;  // height x width x channels, and not channels x height x width
  std::array<float, 3> mean = {0, 0, 0};
  std::array<float, 3> scale = {1, 1, 1};
};

using Anchors = std::array<Point, standard_landmarks.size()>;

// Where ArcFace, and most networks since, see the landmarks: in a crop of 112 pixels, here scaled
// to `height` and centred in `width`.
Anchors arcface_anchors(int width, int height);

// The crop that a recogniser was trained on. As it stands, it is SFace's.
struct InputConvention {
  static constexpr int shortest_side = 16;
  static constexpr int longest_side = 512;

  int width = 112;
  int height = 112;
  Levels levels;
  Anchors anchors = arcface_anchors(width, height);

  static InputConvention arcface();

  // int32 width and height, uint8 blue first and interleaved, 3 float means, 3 float scales, and
  // 5 anchors of 2 doubles.
  void write(ByteWriter& writer) const;
  static InputConvention read(ByteReader& reader);

  // Whether its numbers are finite and in range, and its anchors apart.
  bool is_valid() const;
};

// What a network's graph says of itself.
struct NetworkOutline {
  bool is_detector = false;
  int width = 0;  // of a recogniser's input; 0 if it takes any
  int height = 0;
  bool interleaved = false;
};

// Throws Error for a file that is neither a YuNet nor a network from a colour image to one array.
NetworkOutline outline_of(const NetworkFiles& files);

class Network;

// Safe to use from several threads at once.
class Recogniser {
 public:
  // Without `dimensions`, the network is run to learn them.
  Recogniser(NetworkFiles files, const InputConvention& convention,
             std::optional<size_t> dimensions = std::nullopt);

  const NetworkFiles& files() const;
  const InputConvention& convention() const { return convention_; }
  size_t dimensions() const { return dimensions_; }

  // That of its vectors among an image's measurements.
  uint64_t key() const { return key_; }

  // The colour crop that the network sees. `face` has a chip with its colour pixels, and at least
  // the eyes and the nose tip.
  Pixels align(const Image& face) const;

  // The network's output as it is, not normalised.
  std::vector<float> embed(const Image& face) const;

  // Throws Error if different synthetic heads all come out alike, as under a wrong convention.
  void require_distinct_vectors() const;

 private:
  std::vector<float> vector_of(const Pixels& crop) const;

  std::shared_ptr<const Network> network_;
  InputConvention convention_;
  uint64_t key_;
  size_t dimensions_;
};

}  // namespace face::vision
