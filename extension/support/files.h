// Whole files, for the command line, the loaders and the networks' folders. No SQL function reads
// or writes a path that SQL gave it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "support/bytes.h"

namespace face {

inline constexpr size_t max_blob_bytes = 1'000'000'000;  // SQLite's default limit

// Throws Error, naming the file and the cause, if it cannot be read or is larger than `limit`.
Bytes read_file(const std::filesystem::path& path, size_t limit = max_blob_bytes);

// Up to `size` of its first bytes. Empty unless it is a regular file: a pipe might never answer.
std::string start_of_file(const std::filesystem::path& path, size_t size);

// A file that appears whole or not at all: it is written under another name, and removed unless it
// is committed. A new one is readable by its owner only, since it may hold faces or names. A device
// or a pipe is written as it is.
class PendingFile {
 public:
  explicit PendingFile(std::filesystem::path path);
  PendingFile(const PendingFile&) = delete;
  ~PendingFile();

  // Where to write.
  const std::filesystem::path& path() const { return draft_.empty() ? path_ : draft_; }
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
};

// Through a PendingFile.
void write_file(const std::filesystem::path& path, ByteView content);

}  // namespace face
