#include "store/forget.h"

#include <algorithm>

#include "store/cache.h"
#include "store/models.h"
#include "store/schema.h"
#include "store/training.h"

namespace face::store {
namespace {

struct Affected {
  std::string name;
  methods::ModelInfo info;
  std::set<std::string> aliases;  // what the person was called when it was trained
};

std::vector<Affected> models_trained_on(Database& database, const std::string& subject) {
  std::vector<std::string> own =
      database.strings("SELECT fingerprint FROM main.face_images WHERE subject = ?1", subject);
  std::ranges::sort(own);
  std::vector<Affected> affected;
  for (Statement rows = database.query("SELECT name, model FROM main.face_models ORDER BY name");
       rows.step();) {
    Affected model{rows.string(0), methods::describe_model(rows.blob(1))};
    std::set<std::string> by_photo;
    for (const methods::TrainedImage& image : model.info.images) {
      if (image.subject == subject) model.aliases.insert(subject);
      if (std::ranges::binary_search(own, image.fingerprint)) by_photo.insert(image.subject);
    }
    // Where the name is unknown to the model, the person may have been renamed since.
    if (model.aliases.empty()) model.aliases = std::move(by_photo);
    if (!model.aliases.empty()) affected.push_back(std::move(model));
  }
  return affected;
}

// The model's own training images that are still stored, less the person's.
std::vector<int64_t> remaining_images(Database& database, const Affected& model,
                                      const std::string& subject) {
  std::set<std::string> wanted;
  for (const methods::TrainedImage& image : model.info.images) {
    if (!image.inherited && !model.aliases.contains(image.subject))
      wanted.insert(image.fingerprint);
  }
  std::vector<int64_t> ids;
  for (Statement rows = database.query(
           "SELECT id, fingerprint FROM main.face_images WHERE subject <> ?1", subject);
       rows.step();) {
    if (wanted.contains(rows.string(1))) ids.push_back(rows.integer(0));
  }
  return ids;
}

ExtraModels retrain(Session& session, std::vector<Affected> models, const std::string& subject) {
  // A fusion holds its members' images and more, so this puts it after them.
  std::ranges::stable_sort(models, {},
                           [](const Affected& model) { return model.info.images.size(); });
  ExtraModels retrained;
  for (const Affected& model : models) {
    try {
      const auto request = training_request(
          session, model.info.method, Options::parse(model.info.requested_options), &retrained);
      retrained[model.name] =
          train_model(session, request, remaining_images(session.database, model, subject));
    } catch (const DatabaseError&) {
      throw;
    } catch (const Error& error) {
      throw Error("model {} cannot be retrained, so nothing was deleted: {}", quote(model.name),
                  error.what());
    }
  }
  return retrained;
}

// `changed` are the models to replace or, where `retrained` has no blob, to drop.
void erase(Database& database, const std::string& subject, const std::vector<std::string>& changed,
           const ExtraModels& retrained) {
  std::string sql = "INSERT INTO main.face_erasure VALUES (?, NULL, NULL)";
  for (size_t i = 0; i < changed.size(); ++i) sql += ", (NULL, ?, ?)";
  Statement erasure = database.query(sql, subject);
  for (const std::string& name : changed) {
    const auto found = retrained.find(name);
    erasure.bind_more(
        name, found != retrained.end() ? std::optional(ByteView(found->second)) : std::nullopt);
  }
  erasure.run();
}

}  // namespace

Forgotten forget(Session& session, const std::string& subject,
                 std::optional<TrainedModels> models) {
  Database& database = session.database;
  prepare_to_write(database);
  // Held to the end, so that the write fails rather than miss a model that was stored meanwhile.
  const Snapshot snapshot(session);
  const auto count = [&](std::string_view sql) { return database.integers(sql, subject).front(); };
  Forgotten forgotten{
      count("SELECT count(*) FROM main.face_images WHERE subject = ?1"),
      count("SELECT count(*) FROM main.face_scores WHERE ?1 IN (gallery_subject, probe_subject)")};
  std::vector<Affected> affected = models_trained_on(database, subject);
  for (const Affected& model : affected) forgotten.models.push_back(model.name);

  if (forgotten.scores == 0 && affected.empty() &&
      !database.exists("SELECT 1 FROM main.face_subjects WHERE name = ?1", subject)) {
    throw Error("no subject is named {}", quote(subject));
  }
  if (!affected.empty() && !models) {
    throw Error(
        "subject {} is part of the models trained on them: {}; nothing was deleted. Set \"models\" "
        "to retrain, drop or keep",
        quote(subject), quote(forgotten.models));
  }
  erase(database, subject,
        models == TrainedModels::keep ? std::vector<std::string>() : forgotten.models,
        models == TrainedModels::retrain ? retrain(session, std::move(affected), subject)
                                         : ExtraModels());
  *session.cache = {.next_model_serial = session.cache->next_model_serial};
  return forgotten;
}

}  // namespace face::store
