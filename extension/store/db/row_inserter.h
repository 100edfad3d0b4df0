// Inserts many rows with each statement, since starting one costs as much as inserting a row.
#pragma once

#include <string>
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
    size_t cell = waiting_ * columns_;
    (bind(values, texts_[cell++]), ...);
    waiting_ = (waiting_ + 1) % rows_per_statement;
    if (waiting_ == 0) statement_.run();
  }

  void flush();

 private:
  // Text is copied into `room`, which is used again by each batch. SQLite would allocate each copy.
  template <typename Value>
  void bind(const Value& value, std::string& room) {
    if constexpr (std::is_convertible_v<Value, std::string_view>) {
      statement_.bind_more(LentText{room.assign(value)});
    } else {
      statement_.bind_more(value);
    }
  }

  template <typename Value>
  void bind(const std::optional<Value>& value, std::string& room) {
    value ? bind(*value, room) : bind(std::nullopt, room);
  }

  Statement statement_;
  size_t columns_;
  std::vector<std::string> texts_ = std::vector<std::string>(rows_per_statement * columns_);
  size_t waiting_ = 0;
};

}  // namespace face::store
