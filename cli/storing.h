// Putting a model into face_models, for `train` and `model add|fetch`.
#pragma once

#include <string_view>

#include "store/database.h"

namespace face::cli {

struct Storing {
  bool replace = false;
  bool make_default = false;
};

// Wholly or not at all. Storing the same model again changes nothing, so its templates are kept.
void store_model(store::Database& database, std::string_view name, ByteView model,
                 const Storing& storing);

}  // namespace face::cli
