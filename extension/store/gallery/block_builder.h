// Computing a search block from a gallery's images, and saving it with its templates.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "store/gallery/search_block.h"
#include "store/scoring/comparer.h"

namespace face::store {

struct BlockKey {
  std::string gallery;
  int64_t number;
  int probe_view;
};

struct BuiltBlock {
  BlockKey key;
  std::shared_ptr<const SearchBlock> block;
  size_t images = 0;
  Encodings unsaved;  // photos whose templates are not yet in face_templates
};

// Leaves out the images that the model cannot compare with that view.
BuiltBlock build_block(Snapshot& snapshot, const Model& model, const BlockKey& key);

// Two statements, either of which leaves the database consistent.
void save_block(Database& database, const Model& model, const BuiltBlock& built);

// A row of face_search_blocks.
Statement select_block_row(Database& database, const Model& model, const BlockKey& key,
                           std::string_view column);
void write_block_row(Database& database, const Model& model, const BlockKey& key, ByteView data);

// What `parse` makes of its data. Null if that is missing or damaged, since it can be made again.
template <typename Value, typename Parse>
std::shared_ptr<const Value> read_block_row(Database& database, const Model& model,
                                            const BlockKey& key, Parse parse) {
  Statement row = select_block_row(database, model, key, "data");
  if (!row.step()) return nullptr;
  try {
    return std::make_shared<const Value>(parse(row.blob(0)));
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace face::store
