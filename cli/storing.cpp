#include "cli/storing.h"

namespace face::cli {

void store_model(store::Database& database, std::string_view name, ByteView model,
                 const Storing& storing) {
  store::Transaction transaction(database);
  if (!storing.replace &&
      database.exists("SELECT 1 FROM main.face_models WHERE name = ?1 AND model <> ?2", name,
                      model)) {
    throw Error("another model is named {}; pass --replace to overwrite it", quote(name));
  }
  database.run(
      "INSERT INTO main.face_models (name, model) VALUES (?1, ?2)"
      " ON CONFLICT (name) DO UPDATE SET model = excluded.model WHERE model <> excluded.model",
      name, model);
  if (storing.make_default) {
    // There is one default among detectors, and one among the rest.
    database.run(
        "UPDATE main.face_models SET is_default = (name = ?1) WHERE is_default <> (name = ?1)"
        " AND (method = 'yunet') = (SELECT method = 'yunet' FROM main.face_models WHERE name = ?1)",
        name);
  }
  transaction.commit();
}

}  // namespace face::cli
