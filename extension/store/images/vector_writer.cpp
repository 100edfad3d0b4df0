#include "store/images/vector_writer.h"

#include <utility>

#include "store/db/switched.h"
#include "store/images/images.h"

namespace face::store {

VectorWriter::VectorWriter(Database& database, std::string source)
    : database_(database),
      without_triggers_(triggers_off_if_ours(database, {"face_images", "face_vectors"})),
      source_(std::move(source)),
      length_(stored_vector_length(database, source_).value_or(0)),
      last_id_(
          database.integers("SELECT max(seq) FROM main.sqlite_sequence WHERE name = 'face_images'")
              .at(0)),
      images_(database, "face_images", {"id", "name", "subject", "fingerprint"}),
      vectors_(database, "face_vectors", {"image_id", "vector", "source"}) {}

VectorWriter::~VectorWriter() = default;

void VectorWriter::check_length(size_t length) {
  if (length_ == 0) length_ = length;
  if (length != length_) {
    throw Error("the vector has the wrong length, {}; the others of its source have {} numbers",
                length, length_);
  }
}

StoredVector VectorWriter::compare(int64_t image_id, const std::vector<float>& vector) {
  Statement row = database_.query(
      "SELECT vector = ?3 FROM main.face_vectors WHERE image_id = ?1 AND source = ?2", image_id,
      source_, bytes_of(vector));
  if (!row.step()) return StoredVector::none;
  return row.integer(0) != 0 ? StoredVector::same : StoredVector::other;
}

void VectorWriter::attach(int64_t image_id, std::vector<float> vector) {
  attached_.push_back(image_id);
  queue(image_id, std::move(vector));
}

void VectorWriter::queue(int64_t image_id, std::vector<float> vector) {
  waiting_.emplace_back(image_id, std::move(vector));
  if (waiting_.size() == RowInserter::rows_per_statement) flush();
}

int64_t VectorWriter::add(std::string_view name, std::string_view subject,
                          std::vector<float> vector) {
  images_.add(++last_id_, name, or_null(subject),
              fingerprint(vector.empty() ? bytes_of(name) : bytes_of(vector)));
  if (!vector.empty()) queue(last_id_, std::move(vector));
  return last_id_;
}

void VectorWriter::flush() {
  images_.flush();
  for (const auto& [id, vector] : waiting_) vectors_.add(id, bytes_of(vector), source_);
  vectors_.flush();
  waiting_.clear();
}

void VectorWriter::finish() {
  flush();
  if (!std::exchange(without_triggers_, nullptr)) return;
  constexpr std::string_view new_subjects =
      "SELECT subject FROM main.face_images NOT INDEXED WHERE id > ?1 AND subject NOT NULL";
  database_.run(
      fmt::format("INSERT INTO main.face_subjects (name) {} ON CONFLICT DO NOTHING", new_subjects),
      last_earlier_id_);
  if (database_.exists("SELECT 1 FROM main.face_aliases"))
    database_.run(fmt::format("DELETE FROM main.face_aliases WHERE name IN ({})", new_subjects),
                  last_earlier_id_);
  // Nothing is yet computed from the new images, so one of them serves for all.
  if (last_id_ != last_earlier_id_) attached_.push_back(last_id_);
  for (const int64_t id : attached_)
    database_.run("INSERT INTO main.face_image_changed VALUES (?1)", id);
}

}  // namespace face::store
