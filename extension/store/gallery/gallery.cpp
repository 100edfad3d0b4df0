#include "store/gallery/gallery.h"

#include <algorithm>

#include "store/db/snapshot.h"
#include "store/gallery/block_builder.h"
#include "store/images/measurements.h"

namespace face::store {
namespace {

// Saves what a search computed, when that is worth it.
class Saver {
 public:
  Saver(Snapshot& snapshot, const Model& model) : snapshot_(snapshot), model_(model) {}

  void offer(BuiltBlock built) {
    // Little work is simply done again, so that readers do not contend with a steady writer.
    constexpr size_t cost_of_photo = 128;
    constexpr size_t least_worth_saving = 2 << block_bits;
    if (gave_up_) return;
    work_ += built.images + cost_of_photo * built.unsaved.size();
    waiting_.push_back(std::move(built));
    if (work_ <= least_worth_saving) return;
    gave_up_ = !try_to_save(snapshot_, [&] {
      for (const BuiltBlock& block : waiting_) save_block(snapshot_.database, model_, block);
      save_measurements(snapshot_);
    });
    waiting_.clear();
  }

 private:
  Snapshot& snapshot_;
  const Model& model_;
  std::vector<BuiltBlock> waiting_;
  size_t work_ = 0;
  bool gave_up_ = false;
};

// Keeps the blocks whose stamps are unchanged.
void relist(Database& database, const std::string& gallery, GalleryBlocks& blocks) {
  std::vector<GalleryBlocks::Slot> slots = list_slots(database, gallery);
  blocks.bytes = 0;
  for (GalleryBlocks::Slot& slot : slots) {
    const auto old =
        std::ranges::lower_bound(blocks.slots, slot.number, {}, &GalleryBlocks::Slot::number);
    if (old == blocks.slots.end() || old->stamp != slot.stamp || !old->block) continue;
    slot.block = old->block;
    blocks.bytes += slot.block->bytes();
  }
  blocks.slots = std::move(slots);
}

// Evicts other galleries if need be, but none of this one's blocks: past the budget, the rest of
// the gallery streams.
bool make_room(Snapshot& snapshot, const GalleryBlocks& blocks, size_t bytes) {
  const size_t budget = snapshot.budget(Cache::search_share);
  auto& galleries = snapshot.cache.galleries;
  size_t total = bytes;
  for (const auto& [key, gallery] : galleries) total += gallery->bytes;
  if (total > budget) {
    std::erase_if(galleries, [&](const auto& entry) { return entry.second.get() != &blocks; });
  }
  return blocks.bytes + bytes <= budget;
}

Statement select_block(Database& database, const Model& model, const BlockKey& key,
                       std::string_view column) {
  return database.query(fmt::format("SELECT {} FROM main.face_search_blocks"
                                    " WHERE (gallery, block, model, probe_view) = (?1, ?2, ?3, ?4)",
                                    column),
                        key.gallery, key.number, model.name, key.probe_view);
}

// Null if it is missing or damaged, since it can be computed again.
std::shared_ptr<const SearchBlock> read_block(Database& database, const Model& model,
                                              const BlockKey& key) {
  Statement row = select_block(database, model, key, "data");
  if (!row.step()) return nullptr;
  try {
    return std::make_shared<const SearchBlock>(
        SearchBlock::parse(row.blob(0), *model.verifier, key.probe_view));
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

std::vector<GalleryBlocks::Slot> list_slots(Database& database, const std::string& gallery) {
  std::vector<GalleryBlocks::Slot> slots;
  for (Statement rows = database.query(
           "SELECT block, stamp FROM main.face_gallery_blocks WHERE gallery = ?1 ORDER BY block",
           gallery);
       rows.step();) {
    slots.push_back({rows.integer(0), rows.integer(1)});
  }
  return slots;
}

bool try_to_save(Snapshot& snapshot, const std::function<void()>& save) {
  Database& database = snapshot.database;
  const bool is_idle = !database.in_transaction() && !database.is_writing(nullptr);
  const bool host_is_writing = database.is_writing("main");
  // This schema has no trigger on these tables, and a stranger's must not be set off.
  if (!snapshot.session.config.store_templates || !(is_idle || host_is_writing) ||
      database.exists("SELECT 1 FROM main.sqlite_schema WHERE type = 'trigger' AND lower(tbl_name)"
                      " IN ('face_templates', 'face_search_blocks', 'face_measurements')")) {
    return false;
  }
  try {
    std::optional<WithoutWaiting> impatient;
    if (!host_is_writing) impatient.emplace(database);
    save();
  } catch (const DatabaseError&) {
    // A failure inside the host's own write may have rolled that back, which it must hear of.
    if (host_is_writing) throw;
    return false;
  }
  return true;
}

void require_gallery(Database& database, std::string_view gallery) {
  if (database.exists("SELECT 1 FROM main.face_gallery_blocks WHERE gallery = ?1", gallery)) return;
  throw Error("no gallery is named {}; stored galleries: {}", quote(gallery),
              quote(database.strings("SELECT DISTINCT gallery FROM main.face_enrolments")));
}

void for_each_block(Snapshot& snapshot, const Model& model, const std::string& gallery,
                    int probe_view, bool may_save,
                    const std::function<void(const SearchBlock&)>& visit) {
  Cache& cache = snapshot.cache;
  std::shared_ptr<GalleryBlocks>& entry = cache.galleries[{gallery, model.serial, probe_view}];
  if (!entry || !make_room(snapshot, *entry, 0)) entry = std::make_shared<GalleryBlocks>();
  const std::shared_ptr<GalleryBlocks> blocks = entry;
  if (blocks->token != cache.token) relist(snapshot.database, gallery, *blocks);
  blocks->token = cache.token;

  Saver saver(snapshot, model);
  for (GalleryBlocks::Slot& slot : blocks->slots) {
    std::shared_ptr<const SearchBlock> block = slot.block;
    if (!block) {
      const BlockKey key{gallery, slot.number, probe_view};
      block = read_block(snapshot.database, model, key);
      if (!block) {
        BuiltBlock built = build_block(snapshot, model, key);
        block = built.block;
        if (may_save) saver.offer(std::move(built));
      }
      if (make_room(snapshot, *blocks, block->bytes())) {
        slot.block = block;
        blocks->bytes += block->bytes();
      }
    }
    visit(*block);
  }
}

void enrol(Database& database, std::string_view gallery, int64_t image_id) {
  database.run("INSERT INTO main.face_enrolments (gallery, image_id) VALUES (?1, ?2)", gallery,
               image_id);
}

size_t index_gallery(Snapshot& snapshot, const Model& model, const std::string& gallery) {
  require_gallery(snapshot.database, gallery);
  size_t built = 0;
  for (const GalleryBlocks::Slot& slot : list_slots(snapshot.database, gallery)) {
    for (int view = 0; view < std::ssize(model.verifier->views()); ++view) {
      const BlockKey key{gallery, slot.number, view};
      if (select_block(snapshot.database, model, key, "1").step()) continue;
      save_block(snapshot.database, model, build_block(snapshot, model, key));
      ++built;
    }
    save_measurements(snapshot);
  }
  return built;
}

}  // namespace face::store
