// Finding, loading and storing the rows of face_models.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/header.h"
#include "model/reference_rule.h"
#include "model/verifier.h"
#include "store/db/snapshot.h"
#include "store/scoring/shortcuts.h"

namespace face::store {

struct Model {
  std::string name;
  std::string method;
  std::shared_ptr<const methods::Verifier> verifier;
  uint64_t serial = 0;  // never reused on a connection, unlike a name
  bool is_stored = false;
  bool is_calibrated = false;  // so that it has thresholds
  methods::ReferenceRule references;
  mutable Shortcuts shortcuts;

  // Whether a pair needs a usable reference to get a score.
  bool needs_reference() const { return is_calibrated && verifier->needs().photo; }
};

// The named model or, without a name, the only one that fits or the only default among those.
// `method` is empty for any. A database with vectors and no such model gets plain cosine. The
// reference lasts until the next call.
const std::shared_ptr<const Model>& choose_model(Snapshot& snapshot, std::string_view method,
                                                 std::optional<std::string_view> name);

// The stored one that choose_model() would find without a method or a name.
std::optional<std::string> default_model_in(Database& database);

// For a blob that is not a row of face_models.
std::shared_ptr<Model> load_model(Snapshot& snapshot, const std::string& name, ByteView blob);

// Throws Error, listing the models, for an unknown name.
Bytes read_model(Database& database, std::string_view name);

// The stored detector, chosen like a model, or else the cascades.
std::shared_ptr<const vision::Detector> choose_detector(Snapshot& snapshot);

struct Storing {
  bool replace = false;
  bool make_default = false;  // among the models of its kind
};

// Wholly or not at all. Storing the same model again changes nothing, so its templates are kept.
void store_model(Database& database, std::string_view name, ByteView model, const Storing& storing);

// Among the models of its kind.
void make_default(Database& database, std::string_view name);

// False if there is no such model.
bool remove_model(Database& database, std::string_view name);

// Whom a stored model learnt from: by the names that they have now, or else had then.
std::vector<std::string> trained_subjects(Database& database, std::string_view model);

methods::Permissions permissions_of(const Session& session);

}  // namespace face::store
