// What a gallery knows of its impostors: its people are strangers to each other.
//
// Stored as a sealed blob (support/bytes.h) with the tag "FSTR" and the fields below, in
// face_search_blocks under the gallery's first block and the probe view -1.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/models/models.h"

namespace face::store {

inline constexpr size_t fewest_strangers = 12;

struct Strangers {
  std::vector<int64_t> stamps;  // of the gallery's blocks when it was measured, in rising order
  uint64_t searches = 0;        // of enrolled people against the rest
  std::vector<double> scores;   // the best few of each search, all in falling order

  // The score that so many people reach in the average search. Nothing if the gallery is too small.
  std::optional<double> threshold(double people_per_search) const;

  // Whether the scores go low enough to show that; if not, threshold() is too high.
  bool reaches(double people_per_search) const {
    return 2 * people_per_search * static_cast<double>(searches) <=
           static_cast<double>(scores.size());
  }
};

// From memory or the file while the gallery is as it was, or nearly; otherwise measured.
std::shared_ptr<const Strangers> strangers_in(Snapshot& snapshot, const Model& model,
                                              const std::string& gallery, bool may_save);

}  // namespace face::store
