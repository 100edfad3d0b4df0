#include "store/images/vector_writer.h"

#include "store/images/images.h"

namespace face::store {

VectorWriter::VectorWriter(Database& database, std::string source)
    : database_(database),
      source_(std::move(source)),
      length_(stored_vector_length(database, source_).value_or(0)),
      last_id_(database
                   .integers("SELECT max(seq) FROM main.sqlite_sequence WHERE name = 'face_images'")
                   .at(0)),
      images_(database, "face_images", {"id", "name", "subject", "fingerprint"}),
      vectors_(database, "face_vectors", {"image_id", "vector", "source"}) {}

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
  waiting_.emplace_back(image_id, std::move(vector));
  if (waiting_.size() == RowInserter::rows_per_statement) finish();
}

int64_t VectorWriter::add(std::string_view name, std::string_view subject,
                          std::vector<float> vector) {
  images_.add(++last_id_, name, subject.empty() ? std::nullopt : std::optional(subject),
              fingerprint(vector.empty() ? bytes_of(name) : bytes_of(vector)));
  if (!vector.empty()) attach(last_id_, std::move(vector));
  return last_id_;
}

void VectorWriter::finish() {
  images_.flush();
  for (const auto& [id, vector] : waiting_) vectors_.add(id, bytes_of(vector), source_);
  vectors_.flush();
  waiting_.clear();
}

}  // namespace face::store
