// Declaring scalar, aggregate and table-valued SQL functions in C++.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sql/call.h"
#include "sql/stored_calls.h"
#include "store/db/session.h"
#include "support/cell.h"

namespace face::sql {

// Decides where SQLite lets a function appear, which is what keeps a stranger's views and triggers
// from writing.
enum class Effects {
  pure,    // anywhere, also under trusted_schema=OFF
  reads,   // reads the face tables: not in indexes, nor in an untrusted schema
  writes,  // only in statements that the user wrote
};

struct Signature {
  std::string name;
  int fewest_arguments;
  int most_arguments;
  Effects effects;
};

using Scalar = std::function<void(const Arguments&, Result)>;

// One group of an aggregate query. finish() is also called for an empty group, and when the
// statement is aborted, so it must not write. It is skipped after a step() that threw.
class Aggregate {
 public:
  virtual ~Aggregate() = default;
  virtual void step(const Arguments& arguments) = 0;
  virtual void finish(Result result) = 0;
};

// The rows of one call of a table-valued function.
class TableRows {
 public:
  virtual ~TableRows() = default;
  // Moves to the first row, or the next. False past the last.
  virtual bool next() = 0;
  virtual void column(int index, Result result) const = 0;
  // Which value of the batched parameter this row answers.
  virtual size_t batch_index() const { return 0; }
};

// Rows that are known in advance: `cell` is asked for each column that the query reads.
std::unique_ptr<TableRows> listed_rows(size_t count,
                                       std::function<void(size_t row, int column, Result)> cell);
std::unique_ptr<TableRows> listed_rows(std::vector<Row> rows);

// A value that lasts for one run of a statement, however many calls that makes. SQLite may also
// discard it at once, so each call holds a reference of its own.
template <typename Value, typename Make>
std::shared_ptr<Value> statement_value(sqlite3_context* context, int slot, Make make) {
  using Shared = std::shared_ptr<Value>;
  if (const auto* kept = static_cast<Shared*>(sqlite3_get_auxdata(context, slot))) return *kept;
  Shared value = make();
  sqlite3_set_auxdata(context, slot, new Shared(value),
                      [](void* owned) { delete static_cast<Shared*>(owned); });
  return value;
}

// Auxiliary data under a negative index is the statement's, and not one argument's.
enum StatementSlot { snapshot_slot = -0x46414345, answers_slot };

// SQLite calls a function again for each use of its value in a subquery that it flattens. A writer
// whose answer depends on what it finds gives the first one again, and acts once. `call` tells
// calls apart. It is absent if the argument is NULL, as one is that came from a row which the first
// call deleted.
std::string answer_once(Result result, const std::optional<std::string>& call,
                        const std::function<std::string()>& act);

struct TableFunction {
  std::string name;
  std::vector<std::string> columns;     // as in CREATE TABLE: "score REAL"
  std::vector<std::string> parameters;  // names; they are hidden columns
  size_t required_parameters;
  Effects effects;
  // May return null for no rows. The values in its arguments stay valid as long as the rows.
  // `batch` holds those of the batched parameter.
  std::function<std::unique_ptr<TableRows>(const Arguments& arguments, const Arguments& batch)>
      open;
  // The parameter for which `IN (...)` is served by one call.
  std::optional<size_t> batched_parameter;
  // Columns that `SELECT *` leaves out. The rows number them after `columns`.
  std::vector<std::string> hidden_columns;
};

class Registry {
 public:
  explicit Registry(std::shared_ptr<store::Session> session) : session_(std::move(session)) {}

  // Outlives every function added here, so they may capture it by reference.
  store::Session& session() const { return *session_; }

  // A scalar function from one that takes the session and returns its value.
  template <typename Value>
  Scalar returning(Value (*function)(store::Session&, const Arguments&)) const {
    return [function, &session = *session_](const Arguments& arguments, Result result) {
      result.set(function(session, arguments));
    };
  }

  // Likewise for a table-valued function that has no batched parameter.
  auto opening(std::unique_ptr<TableRows> (*rows)(store::Session&, const Arguments&)) const {
    return [rows, &session = *session_](const Arguments& arguments, const Arguments& /*batch*/) {
      return rows(session, arguments);
    };
  }

  void add_scalar(const Signature& signature, const Scalar& body) const;
  void add_aggregate(const Signature& signature,
                     const std::function<std::unique_ptr<Aggregate>()>& start_group) const;
  void add_table(TableFunction function) const;

 private:
  std::shared_ptr<store::Session> session_;
  std::shared_ptr<StoredCalls> stored_calls_ = std::make_shared<StoredCalls>();
};

}  // namespace face::sql
