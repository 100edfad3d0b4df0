// The score from which a model says "match", at a stated false-match rate.
#pragma once

#include <optional>
#include <string>

#include "store/models/models.h"
#include "support/error.h"

namespace face::store {

// With whom a stranger is compared: one image, everyone in a gallery, or one subject in it.
struct Attempt {
  std::optional<std::string> gallery;
  std::optional<std::string> subject;
  bool may_save = false;  // what the gallery had to compute
};

// Neither the model nor the gallery has seen enough strangers.
class NoThreshold : public Error {
 public:
  using Error::Error;
};

// The higher of the model's own threshold and the gallery's. Throws Error for an unknown gallery.
double threshold_for(Snapshot& snapshot, const Model& model, double rate, const Attempt& attempt);

}  // namespace face::store
