// Text files that come compressed, or alone in an archive.
#pragma once

#include <filesystem>
#include <optional>

#include "support/bytes.h"

namespace face::loader {

inline constexpr size_t max_unpacked_text_bytes = 1'000'000'000;

// The one file in gzip, bzip2, xz, zstd, tar or zip data; nothing for other data. Throws Error,
// naming `file`, if it is damaged or holds several.
std::optional<Bytes> unpack(ByteView packed, const std::filesystem::path& file);

// The name without .gz, .tar.gz and their like.
std::filesystem::path unpacked_name(std::filesystem::path file);

}  // namespace face::loader
