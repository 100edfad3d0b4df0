#include "store/gallery/block_builder.h"

#include <algorithm>
#include <functional>
#include <map>

#include "store/gallery/exact_rows.h"

namespace face::store {
namespace {

using methods::Side;

std::pair<int64_t, int64_t> id_range(const BlockKey& key) {
  const int64_t first = key.number << block_bits;
  return {first, first | ((1 << block_bits) - 1)};
}

SearchBlock::SameView make_group(Encodings& images, const methods::Matcher& matcher,
                                 int probe_view) {
  const auto poor =
      std::stable_partition(images.begin(), images.end(), std::mem_fn(&Encoded::is_reference));
  SearchBlock::SameView group{images.front()->view.value(),
                              static_cast<uint32_t>(poor - images.begin())};
  std::vector<const float*> templates;
  for (const std::shared_ptr<Encoded>& image : images) {
    group.ids.push_back(image->id);
    group.subject_hashes.push_back(candidate_hash(image->subject, image->id));
    templates.push_back(template_for(*image, Side::gallery, probe_view).data());
  }
  if (can_screen(matcher)) group.rounded.emplace(templates, matcher.length());
  return group;
}

}  // namespace

BuiltBlock build_block(Snapshot& snapshot, const Model& model, const BlockKey& key) {
  const auto [first, last] = id_range(key);
  Comparer comparer(snapshot, model);
  const Encodings images = comparer.describe(snapshot.database.integers(
      "SELECT image_id FROM main.face_enrolments"
      " WHERE gallery = ?1 AND image_id BETWEEN ?2 AND ?3 ORDER BY image_id",
      key.gallery, first, last));
  comparer.encode(images, Side::gallery, {&key.probe_view, 1});
  const std::vector<int64_t> saved = snapshot.database.integers(
      "SELECT image_id FROM main.face_templates"
      " WHERE image_id BETWEEN ?1 AND ?2 AND model = ?3 AND probe_view = ?4 ORDER BY image_id",
      first, last, model.name, key.probe_view);

  BuiltBlock built{.key = key, .images = images.size()};
  std::map<int, Encodings> by_view;
  for (const std::shared_ptr<Encoded>& image : images) {
    if (!image->view || model.verifier->matcher(*image->view, key.probe_view) == nullptr) continue;
    by_view[*image->view].push_back(image);
    if (has_costly_templates(model) && !std::ranges::binary_search(saved, image->id)) {
      built.unsaved.push_back(image);
    }
  }
  SearchBlock block;
  for (auto& [view, group] : by_view) {
    block.groups.push_back(
        make_group(group, *model.verifier->matcher(view, key.probe_view), key.probe_view));
  }
  built.block = std::make_shared<const SearchBlock>(std::move(block));
  return built;
}

void save_block(Database& database, const Model& model, const BuiltBlock& built) {
  const KeepLastRowid keep(database);
  const BlockKey& key = built.key;
  // Outside a transaction each statement is a commit, so all the templates go in one.
  Bytes templates;
  std::string places;
  for (const std::shared_ptr<Encoded>& image : built.unsaved) {
    const ByteView values = bytes_of(template_for(*image, Side::gallery, key.probe_view));
    places += fmt::format("{}[{},{},{},{}]", places.empty() ? "" : ",", image->id,
                          image->view.value(), templates.size() + 1, values.size());
    templates.append_range(values);
  }
  if (!templates.empty()) {
    database.run(
        "REPLACE INTO main.face_templates (image_id, model, probe_view, view, template)"
        " SELECT value ->> 0, ?1, ?2, value ->> 1,"
        " substr(?3, value ->> 2, value ->> 3) FROM json_each('[' || ?4 || ']')",
        model.name, key.probe_view, ByteView(templates), places);
  }
  write_block_row(database, model, key, built.block->serialise());
}

Statement select_block_row(Database& database, const Model& model, const BlockKey& key,
                           std::string_view column) {
  return database.query(fmt::format("SELECT {} FROM main.face_search_blocks"
                                    " WHERE (gallery, block, model, probe_view) = (?1, ?2, ?3, ?4)",
                                    column),
                        key.gallery, key.number, model.name, key.probe_view);
}

void write_block_row(Database& database, const Model& model, const BlockKey& key, ByteView data) {
  const KeepLastRowid keep(database);
  database.run(
      "REPLACE INTO main.face_search_blocks (gallery, block, model, probe_view, data)"
      " VALUES (?1, ?2, ?3, ?4, ?5)",
      key.gallery, key.number, model.name, key.probe_view, data);
}

}  // namespace face::store
