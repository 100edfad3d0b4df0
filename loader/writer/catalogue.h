// Every image that the database will hold, by the names that files give them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "loader/writer/image_plan.h"
#include "store/db/database.h"

namespace face::loader {

// An image by its id or, while it has none, by the index of the step that will add it.
struct ImageKey {
  bool pending = false;
  int64_t number = 0;

  auto operator<=>(const ImageKey&) const = default;
};

class Catalogue {
 public:
  explicit Catalogue(store::Database& database, std::span<const ImageStep> steps = {});

  bool empty() const { return keys_.empty(); }

  std::optional<ImageKey> find(const std::string& name) const;

  // Failing that, the only image whose name differs just in its extension or leading folders.
  // LFW's Ann/Ann_0001.jpg may also have lost its folder.
  std::optional<ImageKey> find_loosely(const std::string& name) const;

  // Empty if it is not known.
  std::string_view subject(ImageKey key) const { return entry(key).subject; }

  // The same for identical photos of one subject, once they are stored.
  uint64_t content(ImageKey key) const { return key.pending ? key.number : entry(key).content; }

 private:
  struct Entry {
    std::string subject;
    uint64_t content = 0;
  };
  struct Ending {
    std::optional<ImageKey> key;  // nothing if several images share it
    bool is_whole = false;
  };

  static int64_t code_of(ImageKey key) { return 2 * key.number + (key.pending ? 1 : 0); }
  const Entry& entry(ImageKey key) const { return entries_.at(code_of(key)); }
  Entry& add(ImageKey key, const std::string& name, std::string_view subject);
  void index_endings() const;

  std::unordered_map<std::string, ImageKey> keys_;
  std::unordered_map<int64_t, Entry> entries_;
  mutable std::unordered_map<std::string_view, Ending>
      endings_;  // of keys_, made when first needed
};

}  // namespace face::loader
