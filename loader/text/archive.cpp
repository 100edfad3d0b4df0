// libarchive brings libxml2 and ICU, which would slow the start of every command, so it is loaded
// on use.
#include "loader/text/archive.h"

#include <array>
#include <clocale>
#include <memory>
#include <set>

#include <archive.h>
#include <archive_entry.h>

#include "loader/notes.h"
#include "support/error.h"
#include "support/shared_library.h"
#include "support/unicode.h"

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

Bytes read_member(archive* reader, const std::filesystem::path& file, size_t before, size_t limit) {
  Bytes content;
  std::array<uint8_t, 1 << 16> piece{};
  while (const auto size = ARCHIVE(read_data)(reader, piece.data(), piece.size())) {
    if (size < 0) fail_to_unpack(reader, file);
    if (before + content.size() + size > limit) {
      throw Error("{}: it unpacks to more than {} MB; unpack it first", file.string(),
                  limit / 1'000'000);
    }
    content.insert(content.end(), piece.begin(), piece.begin() + size);
  }
  return content;
}

}  // namespace

std::vector<std::pair<std::string, Bytes>> unpack_all(ByteView packed,
                                                      const std::filesystem::path& file,
                                                      size_t limit, size_t most_files) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> owner(ARCHIVE(read_new)(),
                                                                     ARCHIVE(read_free));
  archive* const reader = owner.get();
  if (reader == nullptr) throw std::bad_alloc();
  // Names are converted to the thread's locale, and those beyond ASCII are lost in the plain one.
  const std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)> utf8(
      newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr), [](locale_t own) {
        uselocale(LC_GLOBAL_LOCALE);
        freelocale(own);
      });
  uselocale(utf8.get());
  for (const auto support : {ARCHIVE(read_support_filter_gzip), ARCHIVE(read_support_filter_bzip2),
                             ARCHIVE(read_support_filter_xz), ARCHIVE(read_support_filter_zstd),
                             ARCHIVE(read_support_format_tar), ARCHIVE(read_support_format_zip),
                             ARCHIVE(read_support_format_raw)}) {
    support(reader);
  }
  if (ARCHIVE(read_open_memory)(reader, packed.data(), packed.size()) != ARCHIVE_OK)
    fail_to_unpack(reader, file);

  std::vector<std::pair<std::string, Bytes>> members;
  size_t bytes = 0;
  for (archive_entry* entry = nullptr; members.size() < most_files;) {
    const int status = ARCHIVE(read_next_header)(reader, &entry);
    if (status == ARCHIVE_EOF) break;
    if (status < ARCHIVE_WARN) fail_to_unpack(reader, file);
    if (ARCHIVE(format)(reader) == ARCHIVE_FORMAT_RAW && ARCHIVE(filter_count)(reader) == 1)
      return {};
    const char* path = ARCHIVE(entry_pathname)(entry);
    const std::filesystem::path name = path != nullptr ? path : "";
    if (ARCHIVE(entry_filetype)(entry) != AE_IFREG || name.filename().string().starts_with('.'))
      continue;
    bytes += members.emplace_back(name, read_member(reader, file, bytes, limit)).second.size();
  }
  return members;
}

std::optional<Bytes> unpack(ByteView packed, const std::filesystem::path& file) {
  auto members = unpack_all(packed, file, max_unpacked_text_bytes, 4);
  if (members.empty()) return std::nullopt;
  if (members.size() > 1) {
    std::vector<std::string> names;
    names.reserve(members.size());
    for (const auto& [name, content] : members)
      names.push_back(quote(std::filesystem::path(name).filename().string()));
    throw Error(
        "{}: it is an archive of several files ({}); unpack it or, if it is a spreadsheet, "
        "save it as \"CSV UTF-8\"",
        file.string(), first_few(names));
  }
  return std::move(members.front().second);
}

std::filesystem::path unpacked_name(std::filesystem::path file) {
  static const std::set<std::string> packings = {".bz2", ".gz",  ".tar", ".tgz",
                                                 ".xz",  ".zip", ".zst"};
  while (packings.contains(lower_case(file.extension().string()))) file.replace_extension();
  return file;
}

}  // namespace face::loader
