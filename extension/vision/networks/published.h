// The files of networks, and which of them may run.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.h"

namespace face::vision {

inline constexpr size_t max_network_bytes = 512'000'000;

struct NetworkFiles {
  Bytes graph;    // an ONNX file, or OpenVINO's .xml
  Bytes weights;  // the .bin that goes with an .xml
};

struct PublishedFile {
  std::string_view url;  // empty for a file that is trusted but not fetched
  std::string_view sha256;

  std::string_view name() const { return url.substr(url.rfind('/') + 1); }
};

struct PublishedNetwork {
  std::string_view name;
  std::vector<PublishedFile> files;  // the graph, and then any weights
};

inline constexpr std::string_view default_detector = "yunet";
inline constexpr std::string_view default_recogniser = "reidentification";

std::span<const PublishedNetwork> published_networks();

// The one that is fetched under this name.
const PublishedNetwork& published_network(std::string_view name);

// Null if no publisher's checksums are those of these files.
const PublishedNetwork* find_published(const NetworkFiles& files);

// 64 lower-case hex digits.
std::string sha256(ByteView bytes);

// A network is a program, and a database may come from a stranger. Throws Error unless this is a
// published one or `allow_unknown`. Call it before a runtime sees the bytes.
void require_trusted(const NetworkFiles& files, bool allow_unknown);

// sqlite-face in the user's cache folder. Nothing if the environment names none.
std::optional<std::filesystem::path> cache_folder();

// $SQLITE_FACE_MODELS, or else the cache folder.
std::filesystem::path models_folder();

// Nothing unless the models folder has the file, with its checksum.
std::optional<Bytes> read_published(const PublishedFile& file);

// Throws Error, naming `init`, unless the models folder has all its files.
NetworkFiles read_published(const PublishedNetwork& network);

}  // namespace face::vision
