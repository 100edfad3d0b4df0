// A run's worst errors, with pictures of the faces.
#pragma once

#include <string>
#include <vector>

#include "store/db/session.h"

namespace face::report {

struct MistakenFace {
  std::string subject;
  std::string image;  // its name; empty if none is stored
  Bytes jpeg;         // empty if there is no photo
};

struct Mistake {
  double score;
  MistakenFace gallery;  // for a claim on several images, one of the subject's other images
  MistakenFace probe;
};

// The lowest genuine scores under the threshold, or the highest impostor scores that reach it, one
// for each pair of subjects. Only trials of stored images are considered.
std::vector<Mistake> worst_mistakes(store::Session& session, const std::string& run,
                                    const std::string& split, double threshold, bool genuine);

}  // namespace face::report
