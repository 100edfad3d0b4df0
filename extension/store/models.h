// Finding and loading the rows of face_models. Every function here needs a Snapshot.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "methods/model.h"
#include "store/session.h"
#include "store/shortcuts.h"
#include "vision/detect.h"

namespace face::store {

class Model {
 public:
  Model(Session& session, std::string name, std::string method,
        std::shared_ptr<const methods::Verifier> verifier);

  // The verifier's answer, from a table, since a join asks on every row.
  const methods::Matcher* matcher(int gallery_view, int probe_view) const {
    return matchers_[gallery_view * views_ + probe_view];
  }

  std::string name;
  std::string method;
  std::shared_ptr<const methods::Verifier> verifier;
  uint64_t serial;  // never reused on a connection, unlike a name
  bool is_stored = false;
  mutable Shortcuts shortcuts;

 private:
  int views_;
  std::vector<const methods::Matcher*> matchers_;
};

// The named model or, without a name, the only one that fits or the only default among those.
// `method` is empty for any. A database with vectors and no such model gets plain cosine. The
// reference lasts until the next call.
const std::shared_ptr<const Model>& choose_model(Session& session, std::string_view method,
                                                 std::optional<std::string_view> name);

// For a blob that is not a row of face_models.
std::shared_ptr<const Model> load_model(Session& session, const std::string& name, ByteView blob);

// Throws Error, listing the models, for an unknown name.
Bytes read_model(Database& database, std::string_view name);

// The stored detector, chosen like a model, or else the cascades.
std::shared_ptr<const vision::Detector> choose_detector(Session& session);

// Whom a model learnt from. A subject may have been renamed since; their photos have not changed.
struct TrainedOn {
  explicit TrainedOn(const methods::ModelInfo& info);

  std::set<std::string> subjects;
  std::set<std::string> fingerprints;
};

methods::Permissions permissions_of(const Session& session);

}  // namespace face::store
