#include "store/models/models.h"

#include "methods/registry.h"
#include "methods/stored_network.h"
#include "model/vector_source.h"
#include "store/db/schema.h"
#include "store/db/snapshot.h"
#include "store/images/images.h"
#include "store/scoring/embed.h"

namespace face::store {
namespace {

// A query may alternate between a few models, whatever their size.
constexpr size_t fewest_models_kept = 4;

Statement select_model(Database& database, std::string_view name) {
  Statement row = database.query("SELECT model FROM main.face_models WHERE name = ?1", name);
  if (!row.step()) {
    throw Error("no model is named {}; stored models: {}", quote(name),
                quote(database.strings("SELECT name FROM main.face_models ORDER BY name")));
  }
  return row;
}

// Of that kind and, unless it is empty, that method: all of them, or the only default among them.
std::vector<std::string> fitting_models(Database& database, std::string_view kind,
                                        std::string_view method) {
  const auto select = [&](bool only_defaults) {
    return database.strings(
        "SELECT name FROM main.face_models WHERE kind = ?1 AND ?2 IN (method, '')"
        " AND is_default >= ?3 ORDER BY name",
        kind, method, only_defaults);
  };
  std::vector<std::string> defaults = select(true);
  return defaults.size() == 1 ? defaults : select(false);
}

// Nothing if no model fits.
std::optional<std::string> default_name(Database& database, std::string_view kind,
                                        std::string_view method) {
  const std::vector<std::string> names = fitting_models(database, kind, method);
  if (names.size() > 1) {
    throw Error("several models fit: {}; name one, or set is_default on exactly one in face_models",
                quote(names));
  }
  return names.empty() ? std::nullopt : std::optional(names.front());
}

// A model of format 1 does not say what its photos looked like, but they may still be stored.
void recall_training_photos(Snapshot& snapshot, Model& model) {
  const std::vector<int64_t> ids = snapshot.database.integers(
      "SELECT id FROM main.face_trained_on AS own JOIN main.face_images ON id = image_id"
      " WHERE model = ?1 ORDER BY own.fingerprint LIMIT 16",
      model.name);
  const methods::Needs& needs = model.verifier->needs();
  std::vector<vision::Quality> qualities;
  for (const Image& image : read_images(snapshot, ids, needs)) {
    if (needs.met_by(image)) qualities.emplace_back(image, needs.parts);
  }
  model.references.waive_common_failures(qualities);
}

std::shared_ptr<const Model> named_model(Snapshot& snapshot, const std::string& name) {
  auto& models = snapshot.cache.models;
  if (const auto* cached = models.find(name); cached != nullptr && (*cached)->is_stored) {
    return *cached;
  }
  const Statement row = select_model(snapshot.database, name);
  const std::shared_ptr<Model> model = load_model(snapshot, name, row.blob(0));
  model->is_stored = true;
  if (model->needs_reference() && model->references.means.empty())
    recall_training_photos(snapshot, *model);
  // One that comes back shows that a query cycles through more than the share holds.
  const bool is_new = snapshot.cache.loaded_models.insert(name).second;
  models.trim(snapshot.budget(is_new ? Cache::models_share : Cache::whole), fewest_models_kept - 1);
  return models.put(name, model, row.blob(0).size());
}

std::shared_ptr<const Model> cosine_model(Snapshot& snapshot, size_t dimensions) {
  const std::string name = fmt::format("(cosine of {} numbers)", dimensions);
  Cache& cache = snapshot.cache;
  if (const auto* cached = cache.models.find(name)) return *cached;
  auto verifier =
      std::make_shared<methods::Verifier>(methods::plain_cosine(methods::VectorSource(dimensions)));
  return cache.models.put(
      name, std::make_shared<Model>(Model{name, "embedding", verifier, cache.next_model_serial++}),
      0);
}

std::shared_ptr<const Model> default_model(Snapshot& snapshot, std::string_view method) {
  auto& defaults = snapshot.cache.default_models;
  if (const auto found = defaults.find(method); found != defaults.end()) return found->second;
  if (const auto name = default_name(snapshot.database, "verifier", method)) {
    return defaults[std::string(method)] = named_model(snapshot, *name);
  }
  const auto dimensions = stored_vector_length(snapshot.database);
  if (!dimensions || !(method.empty() || method == "embedding")) {
    throw Error("no {}model is stored; {}INSERT one from face_train() into face_models",
                method.empty() ? "" : fmt::format("{} ", method),
                method.empty() || method == "embedding"
                    ? "run `sqlite-face init DB` for the default one, or "
                    : "");
  }
  return defaults[std::string(method)] = cosine_model(snapshot, *dimensions);
}

}  // namespace

const std::shared_ptr<const Model>& choose_model(Snapshot& snapshot, std::string_view method,
                                                 std::optional<std::string_view> name) {
  Cache::Choice& last = snapshot.cache.last_choice;
  if (last.model && last.method == method && last.name == name) return last.model;
  auto model = name ? named_model(snapshot, std::string(*name)) : default_model(snapshot, method);
  if (!method.empty() && model->method != method) {
    throw Error("model {} is a {} model; expected {}", quote(model->name), model->method, method);
  }
  last = {std::string(method), std::optional<std::string>(name), std::move(model)};
  return last.model;
}

std::optional<std::string> default_model_in(Database& database) {
  const std::vector<std::string> names = fitting_models(database, "verifier", "");
  return names.size() == 1 ? std::optional(names.front()) : std::nullopt;
}

std::shared_ptr<Model> load_model(Snapshot& snapshot, const std::string& name, ByteView blob) {
  try {
    const methods::ModelInfo info = methods::open_model(blob).info;
    return std::make_shared<Model>(
        Model{.name = name,
              .method = info.method,
              .verifier = methods::load_verifier(blob, permissions_of(snapshot.session)),
              .serial = snapshot.cache.next_model_serial++,
              .is_calibrated =
                  !info.held_out_scores.empty() || Options::parse(info.options).has("thresholds"),
              .references = methods::ReferenceRule::parse(info.reference_rule)});
  } catch (const Error& error) {
    throw Error("model {}: {}", quote(name), error.what());
  }
}

Bytes read_model(Database& database, std::string_view name) {
  const Statement row = select_model(database, name);
  const ByteView blob = row.blob(0);
  return {blob.begin(), blob.end()};
}

std::shared_ptr<const vision::Detector> choose_detector(Snapshot& snapshot) {
  auto& detector = snapshot.cache.detector;
  if (!detector) {
    const auto name = default_name(snapshot.database, "detector", "");
    detector = name ? methods::load_detector(read_model(snapshot.database, *name),
                                             permissions_of(snapshot.session))
                    : vision::cascade_detector();
  }
  return detector;
}

void store_model(Database& database, std::string_view name, ByteView model,
                 const Storing& storing) {
  if (name.empty()) throw Error("the model's name is empty");
  write(database, [&] {
    if (!storing.replace &&
        database.exists("SELECT 1 FROM main.face_models WHERE name = ?1 AND model <> ?2", name,
                        model)) {
      throw Error("another model is named {}; pass --replace to overwrite it", quote(name));
    }
    database.run(
        "INSERT INTO main.face_models (name, model) VALUES (?1, ?2)"
        " ON CONFLICT (name) DO UPDATE SET model = excluded.model WHERE model <> excluded.model",
        name, model);
    if (storing.make_default) make_default(database, name);
  });
}

void make_default(Database& database, std::string_view name) {
  database.run(
      "UPDATE main.face_models SET is_default = (name = ?1) WHERE is_default <> (name = ?1)"
      " AND kind = (SELECT kind FROM main.face_models WHERE name = ?1)",
      name);
}

bool remove_model(Database& database, std::string_view name) {
  return !database.strings("DELETE FROM main.face_models WHERE name = ?1 RETURNING name", name)
              .empty();
}

std::vector<std::string> trained_subjects(Database& database, std::string_view model) {
  return database.strings(
      "SELECT DISTINCT coalesce(alias.subject, own.subject, own.name) FROM main.face_trained_on AS "
      "own"
      " LEFT JOIN main.face_aliases AS alias ON alias.name = own.subject WHERE own.model = ?1",
      model);
}

methods::Permissions permissions_of(const Session& session) {
  return {.unknown_networks = session.config.unknown_networks};
}

}  // namespace face::store
