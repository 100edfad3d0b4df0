// Deleting everything that the tables hold about one person.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/session.h"

namespace face::store {

// What to do with models that were trained on the person, and so contain their face.
enum class TrainedModels { retrain, drop, keep };

struct Forgotten {
  int64_t images = 0;
  int64_t scores = 0;
  std::vector<std::string> models;  // those that were trained on the person
};

// Changes all or nothing. Throws Error for a name that nothing holds, or if models were trained on
// the person and `models` does not say what to do. The bytes stay in the file until it is vacuumed.
Forgotten forget(Session& session, const std::string& subject, std::optional<TrainedModels> models);

}  // namespace face::store
