// The guard against testing a model on the people that it learnt from.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "evaluation/folds.h"

namespace face::evaluation {

struct Overlap {
  std::set<std::string> subjects;
  std::set<std::string> photos;  // by fingerprint
};

// Between a fold's trials and what is learnt from: a stored model's images if one is named, and the
// world set if none is or if that is the cohort. Throws Error for a shared subject, or a photo that
// the model saw, unless the protocol is closed-set; and even then for a probe that is learnt from,
// unless face_protocol_overlaps lists it.
Overlap checked_overlap(Database& database, const ProtocolFold& fold, const Originals& originals,
                        const std::optional<std::string>& model, bool uses_cohort);

}  // namespace face::evaluation
