// Storing many vectors of one source, as fast as SQLite takes rows.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/db/row_inserter.h"

namespace face::store {

enum class StoredVector { none, same, other };

// Use it inside a transaction. Nothing is sure to be stored before finish().
class VectorWriter {
 public:
  VectorWriter(Database& database, std::string source);

  // Throws Error unless that is the length of the source's other vectors.
  void check_length(size_t length);

  StoredVector compare(int64_t image_id, const std::vector<float>& vector);

  // To a stored image that has none from this source.
  void attach(int64_t image_id, std::vector<float> vector);

  // An image without a photo, whose id is returned. Without a vector, it fails to acquire.
  int64_t add(std::string_view name, std::string_view subject, std::vector<float> vector);

  void finish();

 private:
  Database& database_;
  std::string source_;
  size_t length_;
  int64_t last_id_;
  RowInserter images_;
  RowInserter vectors_;
  std::vector<std::pair<int64_t, std::vector<float>>> waiting_;
};

}  // namespace face::store
