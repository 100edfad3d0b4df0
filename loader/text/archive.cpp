// libarchive brings libxml2 and ICU, which would slow the start of every command, so it is loaded
// on use.
#include "loader/text/archive.h"

#include <array>
#include <memory>
#include <set>

#include <archive.h>
#include <archive_entry.h>

#include "loader/records.h"
#include "loader/text/text.h"
#include "support/error.h"
#include "support/shared_library.h"

namespace face::loader {
namespace {

const SharedLibrary& libarchive() {
  static const SharedLibrary library("libarchive.so.13", "reading files that are not plain text",
                                     "libarchive13");
  return library;
}

#define ARCHIVE(name) FACE_LOADED(libarchive(), archive_##name)

[[noreturn]] void fail_to_unpack(archive* reader, const std::filesystem::path& file) {
  const char* cause = ARCHIVE(error_string)(reader);
  throw Error("{}: it cannot be unpacked: {}", file.string(),
              cause != nullptr ? cause : "it is damaged or cut short");
}

Bytes read_member(archive* reader, const std::filesystem::path& file) {
  Bytes content;
  std::array<uint8_t, 1 << 16> piece{};
  while (const auto size = ARCHIVE(read_data)(reader, piece.data(), piece.size())) {
    if (size < 0) fail_to_unpack(reader, file);
    if (content.size() + size > max_unpacked_text_bytes) {
      throw Error("{}: it unpacks to more than {} MB; unpack it first", file.string(),
                  max_unpacked_text_bytes / 1'000'000);
    }
    content.insert(content.end(), piece.begin(), piece.begin() + size);
  }
  return content;
}

}  // namespace

std::optional<Bytes> unpack(ByteView packed, const std::filesystem::path& file) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> owner(ARCHIVE(read_new)(),
                                                                     ARCHIVE(read_free));
  archive* const reader = owner.get();
  if (reader == nullptr) throw std::bad_alloc();
  for (const auto support : {ARCHIVE(read_support_filter_gzip), ARCHIVE(read_support_filter_bzip2),
                             ARCHIVE(read_support_filter_xz), ARCHIVE(read_support_filter_zstd),
                             ARCHIVE(read_support_format_tar), ARCHIVE(read_support_format_zip),
                             ARCHIVE(read_support_format_raw)}) {
    support(reader);
  }
  if (ARCHIVE(read_open_memory)(reader, packed.data(), packed.size()) != ARCHIVE_OK)
    fail_to_unpack(reader, file);

  Bytes content;
  std::vector<std::string> names;
  for (archive_entry* entry = nullptr; names.size() < 4;) {
    const int status = ARCHIVE(read_next_header)(reader, &entry);
    if (status == ARCHIVE_EOF) break;
    if (status < ARCHIVE_WARN) fail_to_unpack(reader, file);
    if (ARCHIVE(format)(reader) == ARCHIVE_FORMAT_RAW && ARCHIVE(filter_count)(reader) == 1)
      return std::nullopt;
    const char* path = ARCHIVE(entry_pathname)(entry);
    const std::string name = std::filesystem::path(path != nullptr ? path : "").filename();
    if (ARCHIVE(entry_filetype)(entry) != AE_IFREG || name.starts_with('.')) continue;
    names.push_back(quote(name));
    if (names.size() == 1) content = read_member(reader, file);
  }
  if (names.empty()) return std::nullopt;
  if (names.size() > 1) {
    throw Error(
        "{}: it is an archive of several files ({}); unpack it or, if it is a spreadsheet, "
        "save it as \"CSV UTF-8\"",
        file.string(), first_few(names));
  }
  return content;
}

std::filesystem::path unpacked_name(std::filesystem::path file) {
  static const std::set<std::string> packings = {".bz2", ".gz",  ".tar", ".tgz",
                                                 ".xz",  ".zip", ".zst"};
  while (packings.contains(lower_case(file.extension().string()))) file.replace_extension();
  return file;
}

}  // namespace face::loader
