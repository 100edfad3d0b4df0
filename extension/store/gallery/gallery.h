// A gallery's search blocks and exact rows, from wherever is quickest: memory, the tables that
// store them, or the images themselves.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/gallery/exact_rows.h"
#include "store/gallery/search_block.h"
#include "store/models/models.h"

namespace face::store {

// One gallery, model and probe view, as the cache holds them.
struct GalleryBlocks {
  struct Slot {
    int64_t number = 0;
    int64_t stamp = 0;
    std::shared_ptr<const SearchBlock> block;                 // null if it is not in memory
    std::vector<std::unique_ptr<const ExactRow>> exact_rows;  // by place, those read so far
    size_t exact_bytes = 0;
  };

  std::optional<uint64_t> token;  // at which the slots were listed
  std::vector<Slot> slots;
  size_t bytes = 0;
};

// Throws Error, listing the galleries, for a name that has never had an enrolment.
void require_gallery(Database& database, std::string_view gallery);

// For one search. It keeps in memory as much as the cache allows: blocks first, and with what is
// left the exact rows that it has read.
class Gallery {
 public:
  Gallery(Snapshot& snapshot, const Model& model, std::string name, int probe_view);

  // Blocks that had to be computed are saved, with `may_save`, if that is worth a write.
  void for_each_block(bool may_save, const std::function<void(const SearchBlock&)>& visit);

  // It lasts until the next call.
  const ExactRow& exact_row(const BlockRow& row);

 private:
  void relist();
  bool make_room(size_t bytes);
  void set_bytes(size_t bytes);

  Snapshot& snapshot_;
  const Model& model_;
  std::string name_;
  int probe_view_;
  std::string cache_key_;
  size_t budget_;
  std::shared_ptr<GalleryBlocks> blocks_;
  ExactRowReader reader_;
  std::optional<ExactRow> last_read_;
};

// Without their blocks.
std::vector<GalleryBlocks::Slot> list_slots(Database& database, const std::string& gallery);

// Stores something that can be computed again, unless that might disturb the host: a search is a
// SELECT to it, and must not fail, wait or hold a lock because it tried to write.
bool try_to_save(Snapshot& snapshot, const std::function<void()>& save);

void enrol(Database& database, std::string_view gallery, int64_t image_id);

// Computes and saves every missing block, for all probe views. Returns how many there were.
size_t index_gallery(Snapshot& snapshot, const Model& model, const std::string& gallery);

}  // namespace face::store
