#include "vision/networks/published.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/format.h>
#include <nettle/sha2.h>

#include "support/error.h"
#include "support/files.h"

namespace face::vision {
namespace {

std::optional<std::filesystem::path> folder_in(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace

std::span<const PublishedNetwork> published_networks() {
  static const std::vector<PublishedNetwork> networks = {
      {"yunet",
       {{"https://huggingface.co/opencv/face_detection_yunet/resolve/"
         "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/face_detection_yunet_2023mar.onnx",
         "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"}}},
      {"reidentification",
       {{"https://storage.openvinotoolkit.org/repositories/open_model_zoo/2023.0/models_bin/1/"
         "face-reidentification-retail-0095/FP16/face-reidentification-retail-0095.xml",
         "ce53d2c9c08c0bd1c1660fb8a5b6d0e3e4ec19eb92f1036d2d83a85e83082dce"},
        {"https://storage.openvinotoolkit.org/repositories/open_model_zoo/2023.0/models_bin/1/"
         "face-reidentification-retail-0095/FP16/face-reidentification-retail-0095.bin",
         "241229ca3d206321868d46ce74a3c0b06c49cea58db7dc70b2e842ff287545d1"}}},
      {"sface",
       {{"https://huggingface.co/opencv/face_recognition_sface/resolve/"
         "3d7082438a6e4551e840c9b2bb60b71e8da4b524/face_recognition_sface_2021dec.onnx",
         "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79"}}},
      // yunet_n_320_320.onnx, from YuNet's authors: github.com/ShiqiYu/libfacedetection.train.
      {"yunet_n", {{"", "81dbde155e982455488235acb8ec2dec5d647edf7cf7080d33e4abb69b93a0d2"}}},
  };
  return networks;
}

const PublishedNetwork& published_network(std::string_view name) {
  const auto networks = published_networks();
  const auto found = std::ranges::find(networks, name, &PublishedNetwork::name);
  if (found == networks.end()) throw Error("no published network is named {}", quote(name));
  return *found;
}

const PublishedNetwork* find_published(const NetworkFiles& files) {
  std::vector<std::string> checksums = {sha256(files.graph)};
  if (!files.weights.empty()) checksums.push_back(sha256(files.weights));
  for (const PublishedNetwork& network : published_networks()) {
    if (std::ranges::equal(network.files, checksums, {}, &PublishedFile::sha256)) return &network;
  }
  return nullptr;
}

std::string sha256(ByteView bytes) {
  sha256_ctx context;
  sha256_init(&context);
  sha256_update(&context, bytes.size(), bytes.data());
  std::array<uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&context, digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

void require_trusted(const NetworkFiles& files, bool allow_unknown) {
  if (allow_unknown || find_published(files) != nullptr) return;
  throw Error(
      "the network's SHA-256 checksum, {}, is not a published one; if you trust its source, run "
      "SELECT face_config('unknown_networks', 1) or pass --trust",
      sha256(files.graph));
}

std::optional<std::filesystem::path> cache_folder() {
  if (const auto caches = folder_in("XDG_CACHE_HOME")) return *caches / "sqlite-face";
  if (const auto home = folder_in("HOME")) return *home / ".cache/sqlite-face";
  return std::nullopt;
}

std::filesystem::path models_folder() {
  if (const auto folder = folder_in("SQLITE_FACE_MODELS")) return *folder;
  if (const auto folder = cache_folder()) return *folder;
  throw Error("there is no models folder: set SQLITE_FACE_MODELS, or HOME");
}

std::optional<Bytes> read_published(const PublishedFile& file) {
  const std::filesystem::path path = models_folder() / file.name();
  if (!std::filesystem::exists(path)) return std::nullopt;
  Bytes content = read_file(path, max_network_bytes);
  if (sha256(content) != file.sha256) return std::nullopt;
  return content;
}

NetworkFiles read_published(const PublishedNetwork& network) {
  NetworkFiles files;
  for (const PublishedFile& file : network.files) {
    std::optional<Bytes> content = read_published(file);
    if (!content) {
      throw Error("{} is missing from {}, or damaged; run `sqlite-face init` to fetch it",
                  file.name(), models_folder().string());
    }
    (files.graph.empty() ? files.graph : files.weights) = std::move(*content);
  }
  return files;
}

}  // namespace face::vision
