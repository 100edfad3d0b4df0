// The templates that a connection keeps in memory.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/db/bounded_map.h"
#include "store/db/database.h"
#include "vision/image.h"

namespace face::store {

// One face as one model sees it, with whichever of its templates have been needed so far.
struct Encoded {
  int64_t id = 0;       // a stored image's, or else the hash of a photo
  std::string subject;  // empty if it is not known
  std::string pose;     // if it was given and not estimated
  bool is_stored = false;
  std::optional<int> view;  // nothing if the face cannot be scored
  // Why a comparison is an error. Without one, a face that cannot be scored gives no score.
  std::string fault;
  // Set with its first template, by a model that needs a reference: why it is none, or else empty.
  std::optional<std::string_view> flaw;
  std::vector<std::vector<float>> templates;  // by side, then by the other side's view
  std::unique_ptr<vision::Image> image;       // a stored one is let go once it has been encoded

  bool is_reference() const { return !flaw || flaw->empty(); }
};

// Never gives what was made of an image before that image changed.
class TemplateCache {
 public:
  using Describe = std::function<std::shared_ptr<Encoded>(vision::Image)>;

  // What is kept of a stored image, or else describe() of it. The reference lasts until trim().
  const std::shared_ptr<Encoded>& stored(Database& database, uint64_t model, int64_t id,
                                         const Describe& describe);

  // Whether stored() would not have to read the image.
  bool holds(uint64_t model, int64_t id) {
    const Entry* entry = entries_.find({model, id, true});
    return entry != nullptr && entry->epoch == epoch_;
  }

  // Null if no photo with that hash is kept.
  std::shared_ptr<Encoded> photo(uint64_t model, int64_t hash);
  void keep_photo(uint64_t model, const std::shared_ptr<Encoded>& encoded);

  // After its templates have grown.
  void measure(uint64_t model, const Encoded& encoded);

  // Some image has changed. Each entry is compared with its row at its next use, which is far
  // cheaper than decoding the photo again.
  void doubt() { ++epoch_; }
  void trim(size_t bytes) { entries_.trim(bytes); }
  void clear() { entries_.clear(); }

  // While this is unchanged, every template that was current is still current and in memory.
  uint64_t generation() const { return epoch_ + entries_.removals(); }

 private:
  struct Key {
    uint64_t model;  // its serial number
    int64_t id;
    bool is_stored;
    bool operator==(const Key&) const = default;
  };
  struct Hash {
    size_t operator()(const Key& key) const noexcept { return key.model * 1'000'003 + key.id; }
  };
  struct Entry {
    std::shared_ptr<Encoded> encoded;
    uint64_t signature = 0;
    uint64_t epoch = 0;  // at which the signature was last seen to hold
  };

  BoundedMap<Key, Entry, Hash> entries_;
  uint64_t epoch_ = 0;
};

}  // namespace face::store
