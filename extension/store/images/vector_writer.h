// Storing many vectors of one source, as fast as SQLite takes rows.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "store/db/row_inserter.h"

namespace face::store {

class Switched;

enum class StoredVector { none, same, other };

// Use it inside a transaction, on a connection of one's own, and write nothing else until finish().
// Triggers would take half its time. So unless the user has added some, they are off while it
// lives, and finish() does their work for all rows at once.
class VectorWriter {
 public:
  VectorWriter(Database& database, std::string source);
  ~VectorWriter();

  // Throws Error unless that is the length of the source's other vectors.
  void check_length(size_t length);

  StoredVector compare(int64_t image_id, const std::vector<float>& vector);

  // To a stored image that has none from this source.
  void attach(int64_t image_id, std::vector<float> vector);

  // An image without a photo, whose id is returned. Without a vector, it fails to acquire.
  int64_t add(std::string_view name, std::string_view subject, std::vector<float> vector);

  void finish();

 private:
  void queue(int64_t image_id, std::vector<float> vector);
  void flush();

  Database& database_;
  std::unique_ptr<Switched> without_triggers_;
  std::string source_;
  size_t length_;
  int64_t last_id_;
  int64_t last_earlier_id_ = last_id_;
  std::vector<int64_t> attached_;
  RowInserter images_;
  RowInserter vectors_;
  std::vector<std::pair<int64_t, std::vector<float>>> waiting_;
};

}  // namespace face::store
