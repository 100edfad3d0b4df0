// Fusion in a protocol, where its members are trained too.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "evaluation/folds.h"
#include "store/db/snapshot.h"
#include "support/options.h"

namespace face::evaluation {

// The options of each of several methods that are run together. `given` serves them all, but for an
// object under a method's name, which is for it alone. A fusion among them fuses the others, and
// each of it and them gets only what concerns it.
std::vector<Options> options_by_method(const std::vector<std::string>& methods,
                                       const Options& given);

// A fusion's `members` are methods here, each a name or {"method": ..., "options": ...}. They are
// trained on the world set. The fusion learns from a development set of other people, or else from
// their cross-validation. `complete` is applied to its options.
Bytes train_fusion(store::Snapshot& snapshot, const ProtocolFold& fold, const Options& options,
                   const std::function<Options(const Options&)>& complete);

}  // namespace face::evaluation
