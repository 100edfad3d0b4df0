// The model that one fold of a protocol is scored with.
#pragma once

#include <string>

#include "evaluation/folds.h"
#include "store/db/snapshot.h"
#include "support/options.h"

namespace face::evaluation {

// Trains on the world set, for the pose pairs that the trials need. Without one, `embedding` is
// plain cosine.
Bytes train_for_fold(store::Snapshot& snapshot, const ProtocolFold& fold, const std::string& method,
                     const Options& options);

}  // namespace face::evaluation
