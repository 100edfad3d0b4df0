// ONNX networks: which of them may run, what they are for, and the ones that recognise faces.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.h"
#include "vision/image.h"

namespace face::vision {

inline constexpr size_t max_network_bytes = 512'000'000;

enum class NetworkKind { detector, recogniser };

struct PublishedNetwork {
  std::string_view name;
  NetworkKind kind;
  std::string_view url;  // empty for a file that is trusted but not fetched
  std::string_view sha256;
};

// A network that is published as several files has a row for each.
std::span<const PublishedNetwork> published_networks();

// 64 lower-case hex digits.
std::string sha256(ByteView bytes);

// A network is a program for OpenCV, and a database may come from a stranger. Throws Error unless
// this is a published one or `allow_unknown`. Call it before anything below sees the bytes.
void require_trusted(ByteView onnx, bool allow_unknown);

// Throws Error for a file that is neither a YuNet nor a network from 112 x 112 faces to vectors.
NetworkKind network_kind(ByteView onnx);

// What a recogniser expects of its red, green and blue planes.
enum class InputConvention {
  sface,    // 0 to 255
  arcface,  // (x - 127.5) / 127.5
};

class Network;

// Safe to use from several threads at once.
class Recogniser {
 public:
  Recogniser(ByteView onnx, InputConvention convention);

  size_t dimensions() const { return dimensions_; }

  // The 112 x 112 colour crop that the network sees. `face` has a chip with its colour pixels, and
  // at least the eyes and the nose tip.
  static Pixels align(const Image& face);

  // The network's output as it is, not normalised. It is computed once for each chip.
  std::vector<float> embed(const Image& face) const;

 private:
  std::shared_ptr<const Network> network_;
  InputConvention convention_;
  uint64_t identity_;  // of the file and its convention
  size_t dimensions_;
};

}  // namespace face::vision
