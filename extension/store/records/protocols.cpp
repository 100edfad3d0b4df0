#include "store/records/protocols.h"

namespace face::store {

ProtocolWriter::ProtocolWriter(Database& database, std::string name, bool closed_set)
    : name_(std::move(name)),
      role_(database.prepare("INSERT INTO main.face_protocol_images (protocol, fold, split, role, "
                             "image_id) VALUES (?, ?, ?, ?, ?)")),
      pair_(database.prepare("INSERT INTO main.face_protocol_pairs (protocol, fold, split, "
                             "gallery_id, probe_id) VALUES (?, ?, ?, ?, ?)")) {
  // Its own row stays, since a user's columns may be in it and their tables may refer to it.
  database.run(
      "INSERT INTO main.face_protocols (name, closed_set) VALUES (?1, ?2) ON CONFLICT (name) DO "
      "UPDATE SET closed_set = ?2",
      name_, closed_set);
  for (const char* table : {"images", "pairs", "templates", "template_pairs"}) {
    database.run(fmt::format("DELETE FROM main.face_protocol_{} WHERE protocol = ?1", table),
                 name_);
  }
}

void ProtocolWriter::add_role(std::string_view fold, std::string_view split, std::string_view role,
                              int64_t image_id) {
  role_.bind(name_, fold, split, role, image_id).run();
}

void ProtocolWriter::add_pair(std::string_view fold, std::string_view split, int64_t gallery_id,
                              int64_t probe_id) {
  pair_.bind(name_, fold, split, gallery_id, probe_id).run();
}

}  // namespace face::store
