// The model that one fold of a protocol is scored with. Needs a Snapshot.
#pragma once

#include <memory>
#include <string>

#include "store/models.h"
#include "store/protocols.h"
#include "support/options.h"

namespace face::store {

// Throws Error if the world set shares a subject with the trials, unless the protocol is
// closed-set.
void check_disjoint(Database& database, const Fold& fold);

// Trains on the world set, for the pose pairs that the trials need. A fusion's `members` are
// methods, each a name or {"method": ..., "options": ...}, and are trained here too.
std::shared_ptr<const Model> train_for_fold(Session& session, const Fold& fold,
                                            const std::string& method, const Options& options);

// Throws Error if the stored model has seen a subject of the trials, unless the protocol is
// closed-set.
void check_unseen(Database& database, const Fold& fold, const Model& model);

}  // namespace face::store
