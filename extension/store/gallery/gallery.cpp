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

// Null if there is none.
GalleryBlocks::Slot* slot_numbered(GalleryBlocks& blocks, int64_t number) {
  const auto slot =
      std::ranges::lower_bound(blocks.slots, number, {}, &GalleryBlocks::Slot::number);
  return slot != blocks.slots.end() && slot->number == number ? &*slot : nullptr;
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

Gallery::Gallery(Snapshot& snapshot, const Model& model, std::string name, int probe_view)
    : snapshot_(snapshot),
      model_(model),
      name_(std::move(name)),
      probe_view_(probe_view),
      cache_key_(fmt::format("{} {} {}", model.serial, probe_view, name_)),
      budget_(snapshot.budget(Cache::search_share)),
      reader_(snapshot, model, probe_view) {
  auto& galleries = snapshot.cache.galleries;
  galleries.trim(budget_);  // which may have been lowered
  const auto* cached = galleries.find(cache_key_);
  blocks_ = cached != nullptr ? *cached : std::make_shared<GalleryBlocks>();
  if (blocks_->token != snapshot.cache.token) relist();
}

void Gallery::set_bytes(size_t bytes) {
  blocks_->bytes = bytes;
  snapshot_.cache.galleries.put(cache_key_, blocks_, bytes);
}

// Keeps the slots whose stamps are unchanged.
void Gallery::relist() {
  std::vector<GalleryBlocks::Slot> slots = list_slots(snapshot_.database, name_);
  size_t bytes = 0;
  for (GalleryBlocks::Slot& slot : slots) {
    GalleryBlocks::Slot* old = slot_numbered(*blocks_, slot.number);
    if (old == nullptr || old->stamp != slot.stamp || !old->block) continue;
    slot = std::move(*old);
    bytes += slot.block->bytes() + slot.exact_bytes;
  }
  blocks_->slots = std::move(slots);
  blocks_->token = snapshot_.cache.token;
  set_bytes(bytes);
}

// Drops exact rows and evicts other galleries if need be, but none of this one's blocks: past the
// budget, the rest of the gallery streams.
bool Gallery::make_room(size_t bytes) {
  auto& galleries = snapshot_.cache.galleries;
  for (GalleryBlocks::Slot& slot : blocks_->slots) {
    if (galleries.bytes() + bytes <= budget_) return true;
    if (slot.exact_bytes == 0) continue;
    std::exchange(slot.exact_rows, {});
    set_bytes(blocks_->bytes - std::exchange(slot.exact_bytes, 0));
  }
  if (blocks_->bytes + bytes > budget_) return false;
  galleries.resize(cache_key_, 0);  // so that the others are measured alone
  galleries.trim(budget_ - blocks_->bytes - bytes);
  return true;
}

void Gallery::for_each_block(bool may_save, const std::function<void(const SearchBlock&)>& visit) {
  Saver saver(snapshot_, model_);
  for (GalleryBlocks::Slot& slot : blocks_->slots) {
    std::shared_ptr<const SearchBlock> block = slot.block;
    if (!block) {
      const BlockKey key{name_, slot.number, probe_view_};
      block = read_block_row<SearchBlock>(snapshot_.database, model_, key, [&](ByteView data) {
        return SearchBlock::parse(data, *model_.verifier, probe_view_);
      });
      if (!block) {
        BuiltBlock built = build_block(snapshot_, model_, key);
        block = built.block;
        if (may_save) saver.offer(std::move(built));
      }
      if (make_room(block->bytes())) {
        slot.block = block;
        set_bytes(blocks_->bytes + block->bytes());
      }
    }
    visit(*block);
  }
}

const ExactRow& Gallery::exact_row(const BlockRow& row) {
  const auto is_wanted = [&](const ExactRow& exact) {
    return exact.image_id == row.image_id && exact.view == row.view;
  };
  GalleryBlocks::Slot* slot = slot_numbered(*blocks_, row.image_id >> block_bits);
  const bool has_place = slot != nullptr && slot->block && row.place < slot->block->size();
  if (has_place && !slot->exact_rows.empty()) {
    if (const auto& kept = slot->exact_rows[row.place]; kept && is_wanted(*kept)) return *kept;
  }
  if (last_read_ && is_wanted(*last_read_)) return *last_read_;

  ExactRow exact = reader_.read(row.image_id, row.view);
  if (!has_place) return last_read_.emplace(std::move(exact));
  const size_t places = slot->block->size();
  const size_t bytes = exact.bytes() + (places - slot->exact_rows.size()) * sizeof(void*);
  if (snapshot_.cache.galleries.bytes() + bytes > budget_)
    return last_read_.emplace(std::move(exact));
  slot->exact_bytes += bytes;
  set_bytes(blocks_->bytes + bytes);
  slot->exact_rows.resize(places);
  return *(slot->exact_rows[row.place] = std::make_unique<const ExactRow>(std::move(exact)));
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
      if (select_block_row(snapshot.database, model, key, "1").step()) continue;
      save_block(snapshot.database, model, build_block(snapshot, model, key));
      ++built;
    }
    save_measurements(snapshot);
  }
  return built;
}

}  // namespace face::store
