// One call of an SQL function: its checked arguments and its result.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "store/db/database.h"
#include "store/db/sqlite.h"
#include "support/bytes.h"
#include "support/options.h"

namespace face::sql {

using store::Type;

// Nothing is coerced: a getter throws Error, naming the argument, for any other type, NULL too.
class Arguments {
 public:
  explicit Arguments(std::span<sqlite3_value* const> values) : values_(values) {}

  // False for an optional argument that was left out.
  bool has(size_t index) const { return index < values_.size() && values_[index] != nullptr; }
  sqlite3_value* value(size_t index) const { return values_[index]; }
  Type type(size_t index) const { return Type{sqlite3_value_type(values_[index])}; }
  bool is_null(size_t index) const { return type(index) == Type::null; }
  bool any_null() const;

  int64_t integer(size_t index, std::string_view name) const {
    if (type(index) != Type::integer) reject(index, name, "an integer");
    return sqlite3_value_int64(values_[index]);
  }

  double number(size_t index, std::string_view name) const {
    if (type(index) > Type::real) reject(index, name, "a number");
    return sqlite3_value_double(values_[index]);
  }

  bool truth(size_t index, std::string_view name) const {
    const double value = type(index) <= Type::real ? sqlite3_value_double(values_[index]) : -1;
    if (value != 0 && value != 1) reject(index, name, "0 or 1");
    return value == 1;
  }

  std::string_view text(size_t index, std::string_view name) const;
  // Text, or an integer as its digits, as a TEXT column would store it: for subjects and labels.
  std::string_view label(size_t index, std::string_view name) const;
  ByteView blob(size_t index, std::string_view name) const;
  // Empty if left out or NULL.
  Options options(size_t index) const;

  // Throws "<name> is <the value>; expected <expected>".
  [[noreturn]] void reject(size_t index, std::string_view name, std::string_view expected) const;

 private:
  std::span<sqlite3_value* const> values_;
};

// Text that SQLite's JSON functions take as JSON, and not as a string.
struct JsonText {
  std::string text;
};

// NULL until set. Text and blobs are copied.
class Result {
 public:
  explicit Result(sqlite3_context* context) : context_(context) {}

  sqlite3_context* context() const { return context_; }

  void set(double value) const { sqlite3_result_double(context_, value); }
  void set(std::string_view text) const;
  void set(const JsonText& json) const;
  void set(ByteView blob) const;

  // NULL for empty text, such as a subject that is not known.
  void set_if_known(std::string_view text) const {
    if (!text.empty()) set(text);
  }

  // Hands the bytes over without a copy.
  void set(Bytes&& blob) const;

  template <std::integral T>
  void set(T value) const {
    sqlite3_result_int64(context_, static_cast<int64_t>(value));
  }

  template <typename T>
  void set(const std::optional<T>& value) const {
    if (value) set(*value);
  }

 private:
  sqlite3_context* context_;
};

}  // namespace face::sql
