// The variables that start with HF_ mean what they do to Hugging Face's own tools.
#include "cli/fetch.h"

#include <cstdlib>

#include "cli/download.h"
#include "support/error.h"
#include "support/files.h"
#include "support/unicode.h"

namespace face::cli {
namespace {

constexpr size_t max_download_bytes = 100'000'000;  // the largest published network has 39 MB
constexpr std::string_view hub = "https://huggingface.co";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string without_last_slash(std::string address) {
  if (address.ends_with('/')) address.pop_back();
  return address;
}

bool is_offline() {
  const std::string value = lower_case(variable("HF_HUB_OFFLINE"));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

Bytes download_from_hub(std::string_view url, Job& job) {
  const std::string mirror = without_last_slash(variable("HF_ENDPOINT"));
  const std::string pinned =
      mirror.empty() ? std::string(url) : mirror + std::string(url.substr(hub.size()));
  try {
    return download(pinned, variable("HF_TOKEN"), max_download_bytes, job);
  } catch (const NotFound&) {
    // A mirror may hold only the newest revision. The checksum decides in either case.
    const size_t name = pinned.rfind('/');
    const std::string newest =
        pinned.substr(0, pinned.rfind('/', name - 1)) + "/main" + pinned.substr(name);
    return download(newest, variable("HF_TOKEN"), max_download_bytes, job);
  }
}

Bytes download_checked(const vision::PublishedFile& file, Job& job) {
  if (is_offline()) throw Error("HF_HUB_OFFLINE is set");
  const std::string mirror = without_last_slash(variable("SQLITE_FACE_MIRROR"));
  Bytes content = mirror.empty() && file.url.starts_with(hub)
                      ? download_from_hub(file.url, job)
                      : download(mirror.empty() ? std::string(file.url)
                                                : fmt::format("{}/{}", mirror, file.name()),
                                 "", max_download_bytes, job);
  if (const std::string checksum = vision::sha256(content); checksum != file.sha256) {
    throw Error("the download has the SHA-256 checksum {}, and not the published one", checksum);
  }
  return content;
}

}  // namespace

void fetch(const vision::PublishedNetwork& network, Job& job) {
  const std::filesystem::path folder = vision::models_folder();
  for (const vision::PublishedFile& file : network.files) {
    if (vision::read_published(file)) continue;
    try {
      const Bytes content = download_checked(file, job);
      std::error_code ignored;  // writing the file names the cause
      std::filesystem::create_directories(folder, ignored);
      write_file(folder / file.name(), content);
    } catch (const Error& error) {
      job.check();
      throw Error("{}; nothing was stored. To do without a connection, save {} in the folder {}",
                  error.what(), file.url, folder.string());
    }
  }
}

}  // namespace face::cli
