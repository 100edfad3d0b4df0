// Inserts many rows with each statement, since starting one costs as much as inserting a row.
#pragma once

#include <string_view>
#include <vector>

#include "store/db/database.h"

namespace face::store {

class RowInserter {
 public:
  static constexpr size_t rows_per_statement = 256;

  // The first of `columns` is never NULL.
  RowInserter(Database& database, std::string_view table,
              const std::vector<std::string_view>& columns);

  // A blob must last until `rows_per_statement` more rows are added, or until flush().
  template <typename... Values>
  void add(const Values&... values) {
    if (waiting_ == 0) statement_.bind();
    statement_.bind_more(values...);
    waiting_ = (waiting_ + 1) % rows_per_statement;
    if (waiting_ == 0) statement_.run();
  }

  void flush();

 private:
  Statement statement_;
  size_t columns_;
  size_t waiting_ = 0;
};

}  // namespace face::store
