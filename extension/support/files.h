// Whole files, for the command line and the loaders. No SQL function of the extension uses these.
#pragma once

#include <cstddef>
#include <filesystem>

#include "support/bytes.h"

namespace face {

inline constexpr size_t max_blob_bytes = 1'000'000'000;  // SQLite's default limit

// Throws Error, naming the file and the cause, if it cannot be read or is larger than `limit`.
Bytes read_file(const std::filesystem::path& path, size_t limit = max_blob_bytes);

// A new file is readable by its owner only, since it may hold faces or names.
void write_file(const std::filesystem::path& path, ByteView content);

}  // namespace face
