// Stores a Dataset. Every importer ends here.
//
// - What is already stored is neither decoded nor written again.
// - Bad input leaves the database file untouched.
// - A long import commits as it goes, so that one which is killed resumes when run again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "loader/records.h"
#include "store/db/session.h"

namespace face::loader {

// What to do where the database holds another photo, vector, subject, pose, landmark, attribute or
// protocol under the same name.
enum class OnConflict { refuse, keep, replace };

struct WriteOptions {
  OnConflict on_conflict = OnConflict::refuse;
  bool dry_run = false;   // check everything, write nothing
  bool skip_bad = false;  // leave out unreadable photos and impossible landmarks, and go on
  bool redetect = false;  // look again for the landmarks and poses that were not given
  std::string conflict_advice =
      "--on-conflict replace or --on-conflict keep to choose between them";
};

struct ProtocolSummary {
  std::string name;
  size_t folds = 0;
  size_t trials = 0;  // counting one per claimed subject, as `evaluate` does
  bool changed = false;
};

struct ImportSummary {
  std::vector<int64_t> ids;  // of the dataset's images, in order; 0 for one that is not stored
  size_t added = 0;
  size_t updated = 0;
  size_t unchanged = 0;
  std::vector<std::string> skipped;        // messages that name the file
  std::vector<std::string> without_face;   // image names; stored, as failures to acquire
  std::vector<std::string> several_faces;  // likewise
  bool used_cascade = false;
  std::vector<ProtocolSummary> protocols;
  Notes notes;
};

// Creates the tables if they are missing. Inside a transaction of the caller's, nothing is
// committed.
ImportSummary write(store::Session& session, const Dataset& dataset,
                    const WriteOptions& options = {});

}  // namespace face::loader
