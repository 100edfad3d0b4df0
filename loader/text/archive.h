// Files that come compressed, or in an archive.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/bytes.h"

namespace face::loader {

inline constexpr size_t max_unpacked_text_bytes = 1'000'000'000;

// The one file in gzip, bzip2, xz, zstd, tar or zip data; nothing for other data. Throws Error,
// naming `file`, if it is damaged or holds several.
std::optional<Bytes> unpack(ByteView packed, const std::filesystem::path& file);

// Every file in such data, by its path; none for other data. Together they are within `limit`.
std::vector<std::pair<std::string, Bytes>> unpack_all(ByteView packed,
                                                      const std::filesystem::path& file,
                                                      size_t limit, size_t most_files = SIZE_MAX);

// The name without .gz, .tar.gz and their like.
std::filesystem::path unpacked_name(std::filesystem::path file);

}  // namespace face::loader
