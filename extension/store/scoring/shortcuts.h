// Where one model's recently used templates are, for a join that scores a pair per row.
//
// The cache reaches a template through five pointers, each a miss once the templates have pushed
// them out of the processor's cache. Here neighbouring ids have neighbouring entries, and a clash
// only costs the longer way round.
#pragma once

#include <cstdint>
#include <vector>

namespace face::store {

class Shortcuts {
 public:
  struct Entry {
    int64_t id = 0;
    uint64_t generation = UINT64_MAX;  // TemplateCache::generation() when `values` was seen alive
    const float* values = nullptr;
    int slot = 0;
    int16_t view = 0;
    bool is_reference = true;
  };

  // The slot that holds only an image's view, and those of its templates.
  static constexpr int view_slot = 0;
  static int gallery_slot(int probe_view) { return 2 * probe_view + 1; }
  static int probe_slot(int gallery_view) { return 2 * gallery_view + 2; }

  const Entry* find(int64_t id, int slot, uint64_t generation) const {
    if (entries_.empty()) return nullptr;
    const Entry& entry = entries_[place(id, slot)];
    return entry.id == id && entry.slot == slot && entry.generation == generation ? &entry
                                                                                  : nullptr;
  }

  void put(const Entry& entry) {
    entries_.resize(size);
    entries_[place(entry.id, entry.slot)] = entry;
  }

 private:
  static constexpr size_t size = 1 << 15;

  // A stride near the golden section spreads the slots evenly, however many there are.
  static size_t place(int64_t id, int slot) {
    return (static_cast<size_t>(id) + static_cast<size_t>(slot) * 20'251) % size;
  }

  std::vector<Entry> entries_;
};

}  // namespace face::store
