// How a run was got, as face_runs records it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "store/db/database.h"

namespace face::report {

// Empty text is unknown.
struct Provenance {
  std::string protocol;
  std::string method;
  std::string model;
  std::string version;
  std::string options;                      // JSON: those that all folds share
  std::optional<int64_t> trained_subjects;  // the most of any fold
  std::optional<int64_t> trained_images;
  std::optional<int64_t> shared_subjects;
  std::optional<int64_t> shared_photos;

  // One sentence; empty for a run that was not evaluated here.
  std::string in_words() const;

  // Likewise, empty unless it was tested on subjects or photos that it learnt from.
  std::string overlap_in_words() const;
};

// A run without a protocol, but named PROTOCOL/ANYTHING, is taken to be of that one.
Provenance provenance_of(store::Database& database, const std::string& run);

}  // namespace face::report
