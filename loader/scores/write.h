// Stores score files in face_scores, wholly or not at all.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "loader/notes.h"
#include "loader/scores/read.h"
#include "store/db/session.h"

namespace face::loader {

struct ImportedScores {
  std::string run;
  std::string split;
  size_t genuine = 0;
  size_t impostor = 0;
  size_t failures = 0;
  std::optional<double> eer;
};

struct ScoreImport {
  std::vector<ImportedScores> sets;
  size_t added = 0;  // rows; none if all were already stored
  Notes notes;
};

// A group (run, split, fold and pose) that is already stored with the same trials is left alone.
// One with other trials is an error, unless `replace` is set.
ScoreImport import_scores(store::Session& session, const ScoreFiles& request, bool replace);

}  // namespace face::loader
