// A run's worst errors, with pictures of the faces.
#pragma once

#include <string>
#include <vector>

#include "store/db/database.h"

namespace face::report {

struct Portrait {
  std::string subject;
  std::string image;  // its name; empty if none is stored
  Bytes png;          // empty if there is no photo
};

struct Mistake {
  double score;
  Portrait gallery;  // for a claim on several images, one of the subject's other images
  Portrait probe;
};

// The lowest genuine scores under the threshold, or the highest impostor scores that reach it, one
// for each pair of subjects. Only trials of stored images are considered.
std::vector<Mistake> worst_mistakes(store::Database& database, const std::string& run,
                                    const std::string& split, double threshold, bool genuine);

}  // namespace face::report
