// Which networks are trusted, and what a network is for.
#include "vision/network.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nettle/sha2.h>

#include "support/error.h"
#include "vision/detection/yunet.h"

namespace face::vision {

std::span<const PublishedNetwork> published_networks() {
  static constexpr auto networks = std::to_array<PublishedNetwork>({
      {"yunet", NetworkKind::detector,
       "https://huggingface.co/opencv/face_detection_yunet/resolve/main/"
       "face_detection_yunet_2023mar.onnx",
       "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"},
      {"sface", NetworkKind::recogniser,
       "https://huggingface.co/opencv/face_recognition_sface/resolve/main/"
       "face_recognition_sface_2021dec.onnx",
       "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79"},
      // yunet_n_320_320.onnx, from YuNet's authors: github.com/ShiqiYu/libfacedetection.train.
      {"yunet", NetworkKind::detector, "",
       "81dbde155e982455488235acb8ec2dec5d647edf7cf7080d33e4abb69b93a0d2"},
  });
  return networks;
}

std::string sha256(ByteView bytes) {
  sha256_ctx context;
  sha256_init(&context);
  sha256_update(&context, bytes.size(), bytes.data());
  std::array<uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&context, digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

void require_trusted(ByteView onnx, bool allow_unknown) {
  if (allow_unknown) return;
  const std::string checksum = sha256(onnx);
  if (std::ranges::count(published_networks(), checksum, &PublishedNetwork::sha256) > 0) return;
  throw Error(
      "the network's SHA-256 checksum, {}, is not a published one; if you trust its source, run "
      "SELECT face_config('unknown_networks', 1) or pass --trust",
      checksum);
}

NetworkKind network_kind(ByteView onnx) {
  if (const Yunet yunet(onnx); yunet.has_its_outputs()) {
    yunet.scan(cv::Mat::zeros(2 * Yunet::coarsest_stride, 2 * Yunet::coarsest_stride, CV_8UC3), 1);
    return NetworkKind::detector;
  }
  const Recogniser checked(onnx, InputConvention::sface);
  return NetworkKind::recogniser;
}

}  // namespace face::vision
