// A gallery's search blocks, from wherever is quickest: memory, face_search_blocks, or the images
// themselves.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/gallery/search_block.h"
#include "store/models/models.h"

namespace face::store {

// One gallery, model and probe view, as the cache holds them.
struct GalleryBlocks {
  struct Slot {
    int64_t number = 0;
    int64_t stamp = 0;
    std::shared_ptr<const SearchBlock> block;  // null if it is not in memory
  };

  std::optional<uint64_t> token;  // at which the slots were listed
  std::vector<Slot> slots;
  size_t bytes = 0;
};

// Throws Error, listing the galleries, for a name that has never had an enrolment.
void require_gallery(Database& database, std::string_view gallery);

// Visits the blocks in turn, keeping in memory as many as the cache allows. Those that had to be
// computed are saved, with `may_save`, if that is worth a write.
void for_each_block(Snapshot& snapshot, const Model& model, const std::string& gallery,
                    int probe_view, bool may_save,
                    const std::function<void(const SearchBlock&)>& visit);

// Without their blocks.
std::vector<GalleryBlocks::Slot> list_slots(Database& database, const std::string& gallery);

// Stores something that can be computed again, unless that might disturb the host: a search is a
// SELECT to it, and must not fail, wait or hold a lock because it tried to write.
bool try_to_save(Snapshot& snapshot, const std::function<void()>& save);

void enrol(Database& database, std::string_view gallery, int64_t image_id);

// Computes and saves every missing block, for all probe views. Returns how many there were.
size_t index_gallery(Snapshot& snapshot, const Model& model, const std::string& gallery);

}  // namespace face::store
