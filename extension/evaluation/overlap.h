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

// Between a fold's trials and its world set or, if one is named, what a stored model learnt from.
// Throws Error for a shared subject, or a photo that the model saw, unless the protocol is
// closed-set.
Overlap checked_overlap(Database& database, const ProtocolFold& fold,
                        const std::optional<std::string>& model);

}  // namespace face::evaluation
