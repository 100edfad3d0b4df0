// Deleting everything that the tables hold about some people.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/db/session.h"

namespace face::store {

// What to do with models that were trained on the person, and so contain their face.
enum class TrainedModels { retrain, drop, keep };

// Nothing for an absent name. Throws Error for any but those three.
std::optional<TrainedModels> trained_models_option(const std::optional<std::string>& name);

struct Forgotten {
  int64_t images = 0;
  int64_t scores = 0;
  std::vector<std::string> models;  // those that were trained on the person
  std::vector<std::string>
      namesakes;        // models from elsewhere that learnt from someone of this name
  int64_t blanked = 0;  // photos that stay for others' sake, without this face
};

class UnknownSubject : public Error {
 public:
  using Error::Error;
};

// Changes all or nothing, and retrains each model once. Throws UnknownSubject for a name that
// nothing holds, and Error if models were trained on the person and `models` does not say what to
// do. The bytes stay in the file until remove_deleted_bytes().
std::vector<Forgotten> forget(Session& session, std::span<const std::string> subjects,
                              std::optional<TrainedModels> models);

// Does the same to the models that still hold people whose images were all deleted by other means.
void forget_deleted(Session& session, std::optional<TrainedModels> models);

// Vacuums, which no SQL function can, and clears the journal and the write-ahead log.
void remove_deleted_bytes(Database& database);

}  // namespace face::store
