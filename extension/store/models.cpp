#include "store/models.h"

#include "methods/stored_network.h"
#include "store/cache.h"
#include "store/images.h"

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

// Nothing if no model fits.
std::optional<std::string> default_name(Database& database, std::string_view method) {
  std::vector<std::string> candidates;
  std::vector<std::string> defaults;
  for (Statement rows =
           database.query("SELECT name, is_default FROM main.face_models"
                          " WHERE method = ?1 OR ?1 = '' AND method <> ?2 ORDER BY name",
                          method, methods::detector_method);
       rows.step();) {
    candidates.push_back(rows.string(0));
    if (rows.integer(1) != 0) defaults.push_back(rows.string(0));
  }
  if (candidates.empty()) return std::nullopt;
  if (candidates.size() == 1) return candidates.front();
  if (defaults.size() == 1) return defaults.front();
  throw Error("several models fit: {}; name one, or set is_default on exactly one in face_models",
              quote(candidates));
}

std::shared_ptr<Model> make_model(Session& session, const std::string& name, ByteView blob) {
  try {
    std::string method = methods::describe_model(blob).method;
    if (method == methods::detector_method) throw Error("it finds faces and cannot compare them");
    auto verifier = methods::load_verifier(blob, permissions_of(session));
    return std::make_shared<Model>(session, name, std::move(method), std::move(verifier));
  } catch (const Error& error) {
    throw Error("model {}: {}", quote(name), error.what());
  }
}

std::shared_ptr<const Model> named_model(Session& session, const std::string& name) {
  auto& models = session.cache->models;
  if (const auto* cached = models.find(name); cached != nullptr && (*cached)->is_stored) {
    return *cached;
  }
  const Statement row = select_model(session.database, name);
  const std::shared_ptr<Model> model = make_model(session, name, row.blob(0));
  model->is_stored = true;
  models.trim(Cache::budget(session.settings, Cache::models_share), fewest_models_kept - 1);
  return models.put(name, model, row.blob(0).size());
}

std::shared_ptr<const Model> plain_cosine(Session& session, size_t dimensions) {
  const std::string name = fmt::format("(cosine of {} numbers)", dimensions);
  Cache& cache = *session.cache;
  if (const auto* cached = cache.models.find(name)) return *cached;
  return cache.models.put(
      name,
      std::make_shared<Model>(session, name, "embedding", methods::cosine_verifier(dimensions)), 0);
}

std::shared_ptr<const Model> default_model(Session& session, std::string_view method) {
  auto& defaults = session.cache->default_models;
  if (const auto found = defaults.find(method); found != defaults.end()) return found->second;
  if (const auto name = default_name(session.database, method)) {
    return defaults[std::string(method)] = named_model(session, *name);
  }
  const auto dimensions = stored_vector_length(session.database);
  if (!dimensions || !(method.empty() || method == "embedding")) {
    throw Error("no {}model is stored; INSERT one from face_train() into face_models",
                method.empty() ? "" : fmt::format("{} ", method));
  }
  return defaults[std::string(method)] = plain_cosine(session, *dimensions);
}

}  // namespace

Model::Model(Session& session, std::string name, std::string method,
             std::shared_ptr<const methods::Verifier> verifier)
    : name(std::move(name)),
      method(std::move(method)),
      verifier(std::move(verifier)),
      serial(session.cache->next_model_serial++),
      views_(static_cast<int>(this->verifier->views().size())) {
  for (int gallery = 0; gallery < views_; ++gallery) {
    for (int probe = 0; probe < views_; ++probe) {
      matchers_.push_back(this->verifier->matcher(gallery, probe));
    }
  }
}

const std::shared_ptr<const Model>& choose_model(Session& session, std::string_view method,
                                                 std::optional<std::string_view> name) {
  Cache::Choice& last = session.cache->last_choice;
  if (last.model && last.method == method && last.name == name) return last.model;
  auto model = name ? named_model(session, std::string(*name)) : default_model(session, method);
  if (!method.empty() && model->method != method) {
    throw Error("model {} is a {} model; expected {}", quote(model->name), model->method, method);
  }
  last = {std::string(method), std::optional<std::string>(name), std::move(model)};
  return last.model;
}

std::shared_ptr<const Model> load_model(Session& session, const std::string& name, ByteView blob) {
  return make_model(session, name, blob);
}

Bytes read_model(Database& database, std::string_view name) {
  const Statement row = select_model(database, name);
  const ByteView blob = row.blob(0);
  return {blob.begin(), blob.end()};
}

std::shared_ptr<const vision::Detector> choose_detector(Session& session) {
  auto& detector = session.cache->detector;
  if (!detector) {
    const auto name = default_name(session.database, methods::detector_method);
    detector =
        name ? methods::load_detector(read_model(session.database, *name), permissions_of(session))
             : vision::cascade_detector();
  }
  return detector;
}

TrainedOn::TrainedOn(const methods::ModelInfo& info) {
  for (const methods::TrainedImage& image : info.images) {
    subjects.insert(image.subject);
    fingerprints.insert(image.fingerprint);
  }
}

methods::Permissions permissions_of(const Session& session) {
  return {.unknown_networks = session.settings.unknown_networks};
}

}  // namespace face::store
