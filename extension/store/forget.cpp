#include "store/forget.h"

#include <algorithm>
#include <map>

#include "store/cache.h"
#include "store/models.h"
#include "store/schema.h"
#include "store/training.h"

namespace face::store {
namespace {

struct Affected {
  std::string name;
  methods::ModelInfo info;
  std::vector<int64_t>
      remaining;  // its own training images that are still stored, less the person's
};

// Finds where a model's training images are now. Subjects may have been renamed since, and one
// photo may be stored for several people.
class TrainingImages {
 public:
  struct Stored {
    int64_t id;
    std::string subject;
  };

  TrainingImages(Database& database, const methods::ModelInfo& info) {
    for (const methods::TrainedImage& image : info.images) by_fingerprint_[image.fingerprint];
    if (by_fingerprint_.empty()) return;
    for (Statement rows = database.query("SELECT fingerprint, id, subject FROM main.face_images");
         rows.step();) {
      const auto found = by_fingerprint_.find(rows.text(0));
      if (found != by_fingerprint_.end())
        found->second.push_back({rows.integer(1), rows.string(2)});
    }
  }

  // Those under the recorded name if there are any, or else all copies.
  std::vector<Stored> find(const methods::TrainedImage& image) const {
    std::vector<Stored> copies = by_fingerprint_.at(image.fingerprint);
    if (std::ranges::count(copies, image.subject, &Stored::subject) != 0) {
      std::erase_if(copies, [&](const Stored& copy) { return copy.subject != image.subject; });
    }
    return copies;
  }

 private:
  std::map<std::string, std::vector<Stored>, std::less<>> by_fingerprint_;
};

std::vector<Affected> models_trained_on(Database& database, const std::string& subject) {
  std::vector<Affected> affected;
  for (Statement rows = database.query("SELECT name, model FROM main.face_models ORDER BY name");
       rows.step();) {
    Affected model{rows.string(0), methods::describe_model(rows.blob(1))};
    const TrainingImages stored(database, model.info);
    bool holds_person = false;
    for (const methods::TrainedImage& image : model.info.images) {
      holds_person = holds_person || image.subject == subject;
      for (const auto& [id, owner] : stored.find(image)) {
        holds_person = holds_person || owner == subject;
        if (owner != subject && image.subject != subject && !image.inherited) {
          model.remaining.push_back(id);
        }
      }
    }
    if (holds_person) affected.push_back(std::move(model));
  }
  return affected;
}

ExtraModels retrain(Session& session, std::vector<Affected> models) {
  // A fusion holds its members' images and more, so this puts it after them.
  std::ranges::stable_sort(models, {},
                           [](const Affected& model) { return model.info.images.size(); });
  ExtraModels retrained;
  for (const Affected& model : models) {
    try {
      const auto request = training_request(
          session, model.info.method, Options::parse(model.info.requested_options), &retrained);
      retrained[model.name] = train_model(session, request, model.remaining);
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
        "(or --models) to retrain, drop or keep",
        quote(subject), quote(forgotten.models));
  }
  erase(database, subject,
        models == TrainedModels::keep ? std::vector<std::string>() : forgotten.models,
        models == TrainedModels::retrain ? retrain(session, std::move(affected)) : ExtraModels());
  *session.cache = {.next_model_serial = session.cache->next_model_serial};
  return forgotten;
}

}  // namespace face::store
