// Trains a model on stored images. Writes nothing, and needs a Snapshot.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "methods/model.h"
#include "store/session.h"

namespace face::store {

// Blobs that options may name, and that hide stored models of the same names.
using ExtraModels = std::map<std::string, Bytes, std::less<>>;

// The request refers to `session` and `extra`.
methods::TrainingRequest training_request(Session& session, std::string method, Options options,
                                          const ExtraModels* extra = nullptr);

// An id that is repeated counts once.
Bytes train_model(Session& session, const methods::TrainingRequest& request,
                  std::vector<int64_t> image_ids);

}  // namespace face::store
