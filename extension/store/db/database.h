// A thin, throwing layer over a SQLite connection that someone else owns.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.h"
#include "support/error.h"

struct sqlite3;
struct sqlite3_api_routines;  // NOLINT(readability-identifier-naming): SQLite's name
struct sqlite3_stmt;

namespace face::store {

// Must precede every other use of SQLite. Refuses a host that is too old.
void adopt_host(const sqlite3_api_routines* api);

// A failure that SQLite reported. Its code is passed on, so that hosts can retry when busy.
class DatabaseError : public Error {
 public:
  DatabaseError(int code, std::string_view message) : Error("{}", message), code_(code) {}
  int code() const { return code_; }
  bool is_about_the_sql() const;  // such as a missing table, and not a lock or the disk

 private:
  int code_;
};

enum class Type { integer = 1, real, text, blob, null };

// Text that is bound without a copy, and so must outlive the statement's run.
struct LentText {
  std::string_view text;
};

class Database;

// A prepared statement, lent by its Database until destruction. Columns count from 0; text and
// blobs stay valid until the next step.
class Statement {
 public:
  Statement(Statement&& other) noexcept;
  ~Statement();

  // Rewinds, then binds ?1, ?2, ... Text is copied; a blob must outlive the statement's run.
  template <typename... Values>
  Statement& bind(const Values&... values) {
    rewind();
    bound_ = 0;
    return bind_more(values...);
  }

  template <typename... Values>
  Statement& bind_more(const Values&... values) {
    (bind_next(values), ...);
    return *this;
  }

  bool step();
  void run();

  // After a step: whether SQLite has compiled it since this was last asked, as it does when a
  // schema changes.
  bool is_newly_compiled();

  int columns() const;
  std::string_view column_name(int column) const;
  Type type(int column) const;
  bool is_null(int column) const { return type(column) == Type::null; }
  int64_t integer(int column) const;
  double real(int column) const;
  std::string_view text(int column) const;
  std::string string(int column) const { return std::string(text(column)); }
  ByteView blob(int column) const;

 private:
  friend class Database;
  Statement(Database& database, sqlite3_stmt* handle, std::vector<sqlite3_stmt*>* shelf)
      : database_(&database), handle_(handle), shelf_(shelf) {}

  void rewind();
  void bind_next(std::nullopt_t);
  void bind_next(double value);
  void bind_next(std::string_view value);
  void bind_next(LentText value);
  void bind_next(ByteView value);
  void bind_integer(int64_t value);

  template <std::integral T>
  void bind_next(T value) {
    bind_integer(static_cast<int64_t>(value));
  }

  template <typename T>
  void bind_next(const std::optional<T>& value) {
    value ? bind_next(*value) : bind_next(std::nullopt);
  }

  Database* database_;
  sqlite3_stmt* handle_;
  std::vector<sqlite3_stmt*>* shelf_;  // where it goes back to; null if it is not kept
  int bound_ = 0;
};

class Database {
 public:
  explicit Database(sqlite3* handle);
  Database(const Database&) = delete;

  sqlite3* handle() const { return handle_; }

  // Statements are kept between calls, so `sql` should be one of a fixed set of texts.
  Statement prepare(std::string_view sql);

  // Prepares the first statement of a user's script and removes it from `script`.
  std::optional<Statement> prepare_next(std::string_view& script);

  template <typename... Values>
  Statement query(std::string_view sql, const Values&... values) {
    Statement statement = prepare(sql);
    statement.bind(values...);
    return statement;
  }

  template <typename... Values>
  void run(std::string_view sql, const Values&... values) {
    query(sql, values...).run();
  }

  template <typename... Values>
  bool exists(std::string_view sql, const Values&... values) {
    return query(sql, values...).step();
  }

  // The first column of every row.
  template <typename... Values>
  std::vector<std::string> strings(std::string_view sql, const Values&... values) {
    std::vector<std::string> column;
    for (Statement rows = query(sql, values...); rows.step();) column.push_back(rows.string(0));
    return column;
  }

  template <typename... Values>
  std::vector<int64_t> integers(std::string_view sql, const Values&... values) {
    std::vector<int64_t> column;
    for (Statement rows = query(sql, values...); rows.step();) column.push_back(rows.integer(0));
    return column;
  }

  // Whether the host has a transaction open, and whether that has begun to write to `schema`
  // (any, if null).
  bool in_transaction() const;
  bool is_writing(const char* schema) const;

  // Those that are attached, `main` first, without `temp`.
  std::vector<std::string> schemas() const;
  // Whether a statement or a transaction has begun to read that one.
  bool is_reading(const std::string& schema) const;

  int64_t last_rowid() const;

  void run_script(std::string_view script);

  // Runs the statements of `work` as one: wholly or not at all. Unlike a Transaction, it works in
  // an SQL function under any statement, and after an interrupt. It takes the write lock first, and
  // hides its inserts from the host's last_insert_rowid().
  void atomically(const std::function<void()>& work);

  // Throws Interrupted or DatabaseError unless `code` is SQLITE_OK.
  void check(int code) const;

 private:
  friend class Statement;
  friend struct CloseHook;

  // Shared with CloseHook, which outlives this object if the extension is loaded again.
  struct Shelves {
    std::map<std::string, std::vector<sqlite3_stmt*>, std::less<>> by_sql;
    bool hear_of_close = false;
  };

  sqlite3* handle_;
  std::shared_ptr<Shelves> shelves_ = std::make_shared<Shelves>();
};

// Binds empty text as NULL.
inline std::optional<std::string_view> or_null(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// An identifier, as SQL writes it.
std::string quoted_name(std::string_view name);

// Rolls back unless committed. The outermost takes the write lock at once, waiting as the host's
// busy handler says; inside another it is a savepoint. Not for SQL functions that may run under
// INSERT, where SQLite allows neither.
class Transaction {
 public:
  explicit Transaction(Database& database);
  Transaction(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
  bool outermost_;
  bool committed_ = false;
};

// While it lives, a lock that is taken fails a statement at once. A busy handler of the host's own
// cannot be put back, and so is left alone.
class WithoutWaiting {
 public:
  explicit WithoutWaiting(Database& database);
  WithoutWaiting(const WithoutWaiting&) = delete;
  ~WithoutWaiting();

 private:
  sqlite3* handle_;
  int milliseconds_;
};

// Hides the extension's own inserts from the host's last_insert_rowid().
class KeepLastRowid {
 public:
  explicit KeepLastRowid(Database& database);
  KeepLastRowid(const KeepLastRowid&) = delete;
  ~KeepLastRowid();

 private:
  sqlite3* handle_;
  int64_t rowid_;
};

}  // namespace face::store
