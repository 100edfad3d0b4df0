// Which photos have been searched for faces, and how. A key is a photo's fingerprint, or whatever
// else tells it from others; only its hash is stored.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/db/database.h"

namespace face::store {

// In place of a search: someone was erased from the photo, which is never searched again.
inline constexpr std::string_view forgotten_search = "forgotten";

inline int64_t seen_hash(std::string_view key) {
  return static_cast<int64_t>(hash64(bytes_of(key)));
}

inline std::optional<std::string> search_of(Database& database, std::string_view key) {
  Statement row =
      database.query("SELECT search FROM main.face_seen WHERE hash = ?1", seen_hash(key));
  return row.step() ? std::optional(row.string(0)) : std::nullopt;
}

inline void note_search(Database& database, std::string_view key, std::string_view search) {
  database.run("REPLACE INTO main.face_seen (hash, search) VALUES (?1, ?2)", seen_hash(key),
               search);
}

}  // namespace face::store
