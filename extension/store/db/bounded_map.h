// A map that can be trimmed to a number of bytes.
//
// It evicts at random. A join cycles through its images, and once those outgrow the cache the
// least recently used one is always the one that is needed next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "support/random.h"

namespace face::store {

// Only trim() and clear() remove entries, so references last until one of those.
template <typename Key, typename Value, typename Hash = std::hash<Key>>
class BoundedMap {
 public:
  Value* find(const Key& key) {
    const auto found = entries_.find(key);
    return found != entries_.end() ? &found->second.value : nullptr;
  }

  Value& put(const Key& key, Value value, size_t bytes) {
    const auto [found, is_new] = entries_.try_emplace(key);
    if (is_new) keys_.push_back(key);
    Entry& entry = found->second;
    bytes_ += bytes - entry.bytes;
    entry = {std::move(value), bytes};
    return entry.value;
  }

  template <typename Visit>
  void for_each(Visit visit) {
    for (auto& [key, entry] : entries_) visit(key, entry.value);
  }

  // For a value that has grown. Does nothing if it has been evicted.
  void resize(const Key& key, size_t bytes) {
    const auto found = entries_.find(key);
    if (found != entries_.end()) bytes_ += bytes - std::exchange(found->second.bytes, bytes);
  }

  void trim(size_t most_bytes, size_t fewest_entries = 0) {
    while (bytes_ > most_bytes && keys_.size() > fewest_entries) {
      std::swap(keys_[random_.below(keys_.size())], keys_.back());
      resize(keys_.back(), 0);
      entries_.erase(keys_.back());
      keys_.pop_back();
      ++removals_;
    }
  }

  void clear() {
    entries_.clear();
    keys_.clear();
    bytes_ = 0;
    ++removals_;
  }

  size_t bytes() const { return bytes_; }

  // Rises whenever references may have been invalidated.
  uint64_t removals() const { return removals_; }

 private:
  struct Entry {
    Value value;
    size_t bytes = 0;
  };

  std::unordered_map<Key, Entry, Hash> entries_;
  std::vector<Key> keys_;
  size_t bytes_ = 0;
  uint64_t removals_ = 0;
  Random random_{0};
};

}  // namespace face::store
