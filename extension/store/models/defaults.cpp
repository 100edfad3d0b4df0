#include "store/models/defaults.h"

#include "methods/embedding/default_model.h"
#include "methods/stored_network.h"
#include "store/db/schema.h"

namespace face::store {

void store_defaults(Database& database, bool replace) {
  const auto read = [](std::string_view name) {
    return vision::read_published(vision::published_network(name));
  };
  const Bytes detector = methods::detector_model(read(vision::default_detector).graph);
  const Bytes verifier = methods::default_verifier_model(read(vision::default_recogniser));
  create_schema(database);
  write(database, [&] {
    if (!database.exists("SELECT 1 FROM main.face_models WHERE kind = 'detector'")) {
      store_model(database, vision::default_detector, detector, {});
    }
    // A model that was used because it was alone must stay the one that is used.
    const std::optional<std::string> in_use = default_model_in(database);
    if (in_use && in_use != default_model_name) make_default(database, *in_use);
    store_model(database, default_model_name, verifier, {replace, !in_use});
  });
}

std::shared_ptr<const Model> default_network(Snapshot& snapshot) {
  const bool is_in_use =
      default_model_in(snapshot.database) == default_model_name &&
      snapshot.database.exists(
          "SELECT 1 FROM main.face_models WHERE name = ?1 AND options -> 'thresholds' IS NOT NULL",
          default_model_name);
  return is_in_use ? choose_model(snapshot, "embedding", default_model_name) : nullptr;
}

}  // namespace face::store
