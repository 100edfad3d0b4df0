// A run: the scores of one method on one protocol.
#pragma once

#include <cstdint>

#include "store/db/session.h"
#include "store/records/scores.h"

namespace face::evaluation {

// Stores a protocol's scores and how they were got, in place of an earlier evaluation of the same
// name, wholly or not at all. Returns the number of trials.
int64_t store_run(store::Session& session, const store::Run& run);

}  // namespace face::evaluation
