// The detector and the model that `init` stores.
#pragma once

#include <memory>
#include <string_view>

#include "store/models/models.h"

namespace face::store {

inline constexpr std::string_view default_model_name = "default";

// From the models folder. A detector that is stored already stays, and so does a model that is
// already used wherever none is named. With `replace`, another model of the same name is
// overwritten.
void store_defaults(Database& database, bool replace);

// That model, if it is the one that is used wherever none is named; otherwise null.
std::shared_ptr<const Model> default_network(Snapshot& snapshot);

}  // namespace face::store
