// Whether a face can serve as a reference, and if not, why.
#pragma once

#include <optional>
#include <string>

#include "store/scoring/comparer.h"

namespace face::store {

struct Assessment {
  std::string flaw;  // completes "the photo ..."; empty for a usable reference
  std::optional<vision::Quality> quality;
  std::optional<double> novelty;
};

// Without a model, by the rule that holds for any camera.
Assessment assess(Snapshot& snapshot, const Model* model, const Operand& operand);
Assessment assess(Snapshot& snapshot, const Model& model, const Encoded& face);

// The flaw of a photo in which the detector found nobody.
std::string no_face_flaw(Snapshot& snapshot);

}  // namespace face::store
