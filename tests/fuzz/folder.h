// A fuzzer's input as a small tree of files, so that names are mutated along with contents.
#pragma once

#include <filesystem>
#include <vector>

#include "support/bytes.h"
#include "support/error.h"

namespace face::fuzz {

class Folder {
 public:
  // Each file is "\n>>> ", its relative path, "\n" and its content. One with an unsafe path is left
  // out: whatever the input, nothing is written outside root().
  explicit Folder(ByteView archive);
  Folder(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& root() const { return root_; }
  const std::vector<std::filesystem::path>& files() const { return files_; }

 private:
  void add(std::string_view name, std::string_view content);

  std::filesystem::path root_;
  std::vector<std::filesystem::path> files_;
};

// Runs `read`, which may refuse its input with an Error. Any other exception is a finding.
template <typename Read>
void allowing_refusal(Read read) {
  try {
    read();
  } catch (const Error&) {
    return;
  }
}

}  // namespace face::fuzz
