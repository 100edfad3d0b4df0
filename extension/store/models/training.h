// Trains a model on stored images. Writes nothing.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "methods/registry.h"
#include "store/db/snapshot.h"

namespace face::store {

// Blobs that options may name, and that hide stored models of the same names.
using ExtraModels = std::map<std::string, Bytes, std::less<>>;

// The request refers to the connection and `extra`.
methods::TrainingRequest training_request(Snapshot& snapshot, std::string method, Options options,
                                          const ExtraModels* extra = nullptr);

// An id that is repeated counts once.
Bytes train_model(Snapshot& snapshot, const methods::TrainingRequest& request,
                  std::vector<int64_t> image_ids);

}  // namespace face::store
