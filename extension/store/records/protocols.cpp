#include "store/records/protocols.h"

namespace face::store {

namespace {

RowInserter& started(std::optional<RowInserter>& rows, Database& database, std::string_view table,
                     std::initializer_list<std::string_view> own_columns) {
  if (rows) return *rows;
  std::vector<std::string_view> columns = {"protocol", "fold", "split"};
  columns.insert(columns.end(), own_columns);
  return rows.emplace(database, table, columns);
}

}  // namespace

ProtocolWriter::ProtocolWriter(Database& database, std::string name, bool closed_set)
    : database_(database), name_(std::move(name)) {
  // Its own row stays, since a user's columns may be in it and their tables may refer to it.
  database.run(
      "INSERT INTO main.face_protocols (name, closed_set) VALUES (?1, ?2)"
      " ON CONFLICT (name) DO UPDATE SET closed_set = ?2",
      name_, closed_set);
  for (const char* table : {"images", "pairs", "templates", "template_pairs", "overlaps"}) {
    database.run(fmt::format("DELETE FROM main.face_protocol_{} WHERE protocol = ?1", table),
                 name_);
  }
}

void ProtocolWriter::add_role(std::string_view fold, std::string_view split, std::string_view role,
                              int64_t image_id) {
  started(roles_, database_, "face_protocol_images", {"role", "image_id"})
      .add(name_, fold, split, role, image_id);
}

void ProtocolWriter::add_pair(std::string_view fold, std::string_view split, int64_t gallery_id,
                              int64_t probe_id) {
  started(pairs_, database_, "face_protocol_pairs", {"gallery_id", "probe_id"})
      .add(name_, fold, split, gallery_id, probe_id);
}

void ProtocolWriter::add_overlap(int64_t image_id) {
  database_.run("INSERT INTO main.face_protocol_overlaps (protocol, image_id) VALUES (?1, ?2)",
                name_, image_id);
}

void ProtocolWriter::add_to_template(std::string_view fold, std::string_view split,
                                     std::string_view role, std::string_view name, int64_t image_id,
                                     std::string_view media) {
  started(templates_, database_, "face_protocol_templates",
          {"role", "template", "image_id", "media"})
      .add(name_, fold, split, role, name, image_id, or_null(media));
}

void ProtocolWriter::add_template_pair(std::string_view fold, std::string_view split,
                                       std::string_view gallery, std::string_view probe) {
  started(template_pairs_, database_, "face_protocol_template_pairs",
          {"gallery_template", "probe_template"})
      .add(name_, fold, split, gallery, probe);
}

void ProtocolWriter::label_image(int64_t image_id, std::string_view subject) {
  database_.run("UPDATE main.face_images SET subject = ?2 WHERE id = ?1 AND subject IS NULL",
                image_id, subject);
}

void ProtocolWriter::flush() {
  for (std::optional<RowInserter>* rows : {&roles_, &pairs_, &templates_, &template_pairs_}) {
    if (*rows) (*rows)->flush();
  }
}

}  // namespace face::store
