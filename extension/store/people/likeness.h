// Checking who is who: subjects who may be one person, and faces that may be someone else's.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/people/faces.h"

namespace face::store {

struct Duplicate {
  std::string subject;
  std::string other;
  double score;  // the mean likeness between their usable faces
};

// Among a gallery's images or, without one, all that have a subject. The likeliest come first.
std::vector<Duplicate> find_duplicates(Snapshot& snapshot,
                                       const std::optional<std::string>& gallery,
                                       const Likening& likening);

// Those of a gallery's duplicates whose `subject` is one of `newcomers`. It searches the gallery,
// and so does not read every vector.
std::vector<Duplicate> find_look_alikes(Snapshot& snapshot, const Model& model,
                                        const std::string& gallery,
                                        const std::vector<std::string>& newcomers);

struct Fit {
  int64_t image_id;
  std::string subject;
  std::optional<double> score;  // the mean likeness with the subject's other usable faces
  std::string doubt;            // empty if there is none
};

// Of the same images as find_duplicates(), in order of id.
std::vector<Fit> measure_fits(Snapshot& snapshot, const std::optional<std::string>& gallery,
                              const Likening& likening);

}  // namespace face::store
