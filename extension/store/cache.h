// What a connection remembers between calls, and how it learns that the database has changed.
//
// Triggers replace face_state.token on every change. It rolls back with the data and is seen across
// processes, so reading it at each call is enough to never use anything stale.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "store/bounded_map.h"
#include "store/session.h"
#include "vision/face.h"

struct sqlite3_blob;

namespace face::vision {
class Detector;
}

namespace face::store {

struct Encoded;
struct GalleryBlocks;
class Model;

struct Cache {
  // Eighths of Settings::cache_megabytes.
  enum Share { models_share = 1, faces_share = 1, templates_share = 1, search_share = 5 };
  static size_t budget(const Settings& settings, Share share) {
    return (settings.cache_megabytes << 17) * share;
  }

  struct CachedFace {
    uint64_t signature = 0;
    bool has_colour = false;
    std::shared_ptr<const vision::Face> face;
  };

  struct TemplateKey {
    uint64_t model;  // its serial number
    int64_t image;   // an id, or the hash of a photo that is not stored
    bool is_stored;
    bool operator==(const TemplateKey&) const = default;
  };

  struct TemplateHash {
    size_t operator()(const TemplateKey& key) const noexcept {
      return key.model * 1'000'003 + key.image;
    }
  };

  // The last answer of choose_model(), which a scalar function asks for on every row.
  struct Choice {
    std::string method;
    std::optional<std::string> name;
    std::shared_ptr<const Model> model;
  };

  // While this is unchanged, every template that was current is still current and in memory.
  uint64_t generation() const { return images_epoch + templates.removals(); }

  std::optional<uint64_t> token;
  int64_t images_stamp = 0;
  int64_t models_stamp = 0;
  bool unknown_networks = false;  // the setting that the models were loaded under

  // Counts changes to images. An entry from an earlier epoch is compared with its image's row
  // before use, which is far cheaper than decoding the photo again.
  uint64_t images_epoch = 0;
  uint64_t next_model_serial = 0;

  Choice last_choice;
  std::map<std::string, std::shared_ptr<const Model>, std::less<>> default_models;  // by method
  BoundedMap<std::string, std::shared_ptr<const Model>> models;
  std::shared_ptr<const vision::Detector> detector;
  BoundedMap<int64_t, CachedFace> faces;
  BoundedMap<TemplateKey, std::shared_ptr<Encoded>, TemplateHash> templates;
  // By gallery name, model serial and probe view.
  std::map<std::tuple<std::string, uint64_t, int>, std::shared_ptr<GalleryBlocks>> galleries;
};

// Holds one read transaction open, so that everything read while it lives is consistent, and brings
// the cache up to date with it. Everything in store/ that uses the cache needs one.
class Snapshot {
 public:
  // Throws Error if the database has no face tables, or newer ones.
  explicit Snapshot(Session& session);
  Snapshot(const Snapshot&) = delete;

  // Again, since the host's own statements may have written meanwhile. Costs about 20 ns.
  void synchronise();

 private:
  void open();

  Session& session_;
  std::unique_ptr<sqlite3_blob, int (*)(sqlite3_blob*)> token_;
};

}  // namespace face::store
