// Presents a TableFunction to SQLite as an eponymous virtual table whose hidden columns are the
// parameters.
#include <fmt/format.h>

#include "sql/barrier.h"
#include "sql/registry.h"

namespace face::sql {
namespace {

// A query plan has a bit for each parameter that is given, another for each that is given with IS,
// and one for a batch that is an IN list.
constexpr int given_with_is = 1 << 12;
constexpr int batch_is_list = 1 << 30;

struct Module {
  TableFunction function;
  std::shared_ptr<store::Session> session;
};

struct VirtualTable : sqlite3_vtab {
  const TableFunction& function;
};

// Copies of values, since SQLite's own last only for the xFilter call.
class OwnedValues {
 public:
  OwnedValues() = default;
  OwnedValues(const OwnedValues&) = delete;
  ~OwnedValues() { clear(); }

  void clear() {
    for (sqlite3_value* value : values_) sqlite3_value_free(value);
    values_.clear();
  }

  void add(sqlite3_value* value) {
    values_.push_back(nullptr);
    values_.back() = sqlite3_value_dup(value);
    if (value != nullptr && values_.back() == nullptr) throw std::bad_alloc();
  }

  Arguments view() const { return Arguments(values_); }

 private:
  std::vector<sqlite3_value*> values_;
};

uint64_t hash_of(sqlite3_value* value, uint64_t seed) {
  const Type type = value != nullptr ? Type{sqlite3_value_type(value)} : Type::null;
  const Arguments one({&value, 1});
  if (type == Type::blob) return hash64(one.blob(0, ""), seed + 1);
  if (type == Type::text) return hash64(bytes_of(one.text(0, "")), seed + 2);
  if (type == Type::null) return hash64({}, seed + 3);
  return hash64(
      bytes_of(fmt::format("{} {}", sqlite3_value_int64(value), sqlite3_value_double(value))),
      seed);
}

struct Cursor : sqlite3_vtab_cursor {
  const TableFunction& function() const { return static_cast<VirtualTable*>(pVtab)->function; }

  void advance() {
    const size_t before = at_end ? SIZE_MAX : rows->batch_index();
    at_end = !rows->next();
    if (at_end) return;
    if (rows->batch_index() != before) call_hash.reset();
    row_number = rows->batch_index() == before ? row_number + 1 : 0;
  }

  // Null for a parameter that is left out.
  sqlite3_value* argument(size_t parameter) const {
    return parameter == function().batched_parameter ? batch.view().value(rows->batch_index())
                                                     : arguments.view().value(parameter);
  }

  // Under OR, SQLite makes a call for each arm and drops the rows whose rowid it has seen. So a
  // rowid tells the same row of the same call, and no other.
  int64_t rowid() {
    const bool is_known = call_hash.has_value();
    for (size_t i = 0; !is_known && i < function().parameters.size(); ++i) {
      call_hash = hash_of(argument(i), call_hash.value_or(0));
    }
    return static_cast<int64_t>(call_hash.value_or(0) + row_number);
  }

  OwnedValues arguments;
  OwnedValues batch;
  std::unique_ptr<TableRows> rows;
  int plan = 0;
  std::optional<uint64_t> call_hash;
  uint64_t row_number = 0;
  bool at_end = true;
};

int connect(sqlite3* handle, void* module, int, const char* const*, sqlite3_vtab** table,
            char** message) {
  const auto& [function, session] = *static_cast<Module*>(module);
  const store::Database& database = session->database;
  const TableFunction& declared = function;
  return guard(declared.name.c_str(), message, [&] {
    std::vector<std::string> hidden = declared.parameters;
    hidden.append_range(declared.hidden_columns);
    const std::string schema =
        fmt::format("CREATE TABLE x({}, {} HIDDEN)", fmt::join(declared.columns, ", "),
                    fmt::join(hidden, " HIDDEN, "));
    database.check(sqlite3_declare_vtab(handle, schema.c_str()));
    if (declared.effects == Effects::pure) sqlite3_vtab_config(handle, SQLITE_VTAB_INNOCUOUS);
    if (declared.effects == Effects::writes) sqlite3_vtab_config(handle, SQLITE_VTAB_DIRECTONLY);
    *table = new VirtualTable{{}, declared};
  });
}

int best_index(sqlite3_vtab* table, sqlite3_index_info* query) {
  const TableFunction& function = static_cast<VirtualTable*>(table)->function;
  int given = 0;
  bool is_unanswerable = false;  // the query reads a parameter that this plan lacks
  for (size_t parameter = 0; parameter < function.parameters.size(); ++parameter) {
    int usable = -1;
    bool mentioned = false;
    for (int i = 0; i < query->nConstraint; ++i) {
      const auto& constraint = query->aConstraint[i];
      const bool gives_value = constraint.op == SQLITE_INDEX_CONSTRAINT_EQ ||
                               constraint.op == SQLITE_INDEX_CONSTRAINT_IS ||
                               constraint.op == SQLITE_INDEX_CONSTRAINT_ISNULL;
      if (gives_value &&
          constraint.iColumn == static_cast<int>(function.columns.size() + parameter)) {
        mentioned = true;
        if (constraint.usable != 0 && usable < 0) usable = i;
      }
    }
    is_unanswerable =
        is_unanswerable ||
        (!mentioned && (query->colUsed >> (function.columns.size() + parameter) & 1) != 0);
    if (!mentioned) continue;
    if (usable < 0) return SQLITE_CONSTRAINT;  // it comes from a table that must be joined first
    query->aConstraintUsage[usable] = {++given, 1};
    query->idxNum |= 1 << parameter;
    if (query->aConstraint[usable].op != SQLITE_INDEX_CONSTRAINT_EQ)
      query->idxNum |= given_with_is << parameter;
    if (parameter == function.batched_parameter && sqlite3_vtab_in(query, usable, 1) != 0) {
      query->idxNum |= batch_is_list;
    }
  }
  // A missing argument is reported by filter(): SQLite also asks about each arm of an OR alone.
  const int required = (1 << function.required_parameters) - 1;
  query->estimatedCost = (query->idxNum & required) == required ? 1e6 / (1 + given) : 1e99;
  if (is_unanswerable) query->estimatedCost *= 1e6;
  query->estimatedRows = 1000;
  return SQLITE_OK;
}

void take_arguments(Cursor& cursor, int plan, sqlite3_value** values) {
  const TableFunction& function = cursor.function();
  cursor.arguments.clear();
  cursor.batch.clear();
  for (size_t parameter = 0; parameter < function.parameters.size(); ++parameter) {
    sqlite3_value* value = (plan >> parameter & 1) != 0 ? *values++ : nullptr;
    if (value == nullptr && parameter < function.required_parameters) {
      throw Error("the argument {} is missing; expected {}({})", function.parameters[parameter],
                  function.name, fmt::join(function.parameters, ", "));
    }
    // `model IS NULL` leaves the model out.
    if (parameter >= function.required_parameters && (plan & given_with_is << parameter) != 0 &&
        sqlite3_value_type(value) == SQLITE_NULL) {
      value = nullptr;
    }
    const bool batched = parameter == function.batched_parameter;
    cursor.arguments.add(batched ? nullptr : value);
    if (batched && (plan & batch_is_list) != 0) {
      sqlite3_value* item = nullptr;
      int code = sqlite3_vtab_in_first(value, &item);
      for (; code == SQLITE_OK; code = sqlite3_vtab_in_next(value, &item)) cursor.batch.add(item);
      if (code != SQLITE_DONE) throw store::DatabaseError(code, sqlite3_errstr(code));
    } else if (batched) {
      cursor.batch.add(value);
    }
  }
}

int filter(sqlite3_vtab_cursor* base, int plan, const char*, int, sqlite3_value** values) {
  auto& cursor = *static_cast<Cursor*>(base);
  return guard(cursor.function().name.c_str(), &cursor.pVtab->zErrMsg, [&] {
    cursor.at_end = true;
    cursor.rows.reset();
    take_arguments(cursor, plan, values);
    cursor.rows = cursor.function().open(cursor.arguments.view(), cursor.batch.view());
    cursor.plan = plan;
    if (cursor.rows) cursor.advance();
  });
}

int next(sqlite3_vtab_cursor* base) {
  auto& cursor = *static_cast<Cursor*>(base);
  return guard(cursor.function().name.c_str(), &cursor.pVtab->zErrMsg, [&] { cursor.advance(); });
}

int read_column(sqlite3_vtab_cursor* base, sqlite3_context* context, int index) {
  const auto& cursor = *static_cast<Cursor*>(base);
  const TableFunction& function = cursor.function();
  const auto parameters = static_cast<int>(function.parameters.size());
  const bool is_hidden = index >= std::ssize(function.columns) + parameters;
  if (is_hidden || index < std::ssize(function.columns)) {
    return guard(function.name.c_str(), &cursor.pVtab->zErrMsg, [&] {
      cursor.rows->column(is_hidden ? index - parameters : index, Result(context));
    });
  }
  const size_t parameter = index - function.columns.size();
  return guard(function.name.c_str(), &cursor.pVtab->zErrMsg, [&] {
    // As NULL it would fail a condition such as LIKE in silence.
    if ((cursor.plan >> parameter & 1) == 0) {
      throw Error("the query reads the argument {0} without giving it; expected {0} = ...",
                  function.parameters[parameter]);
    }
    if (sqlite3_value* value = cursor.argument(parameter)) sqlite3_result_value(context, value);
  });
}

constexpr sqlite3_module callbacks = {
    .xConnect = connect,
    .xBestIndex = best_index,
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<VirtualTable*>(table);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
          *cursor = new (std::nothrow) Cursor();
          return *cursor != nullptr ? SQLITE_OK : SQLITE_NOMEM;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete static_cast<Cursor*>(cursor);
          return SQLITE_OK;
        },
    .xFilter = filter,
    .xNext = next,
    .xEof = [](sqlite3_vtab_cursor* cursor) { return int{static_cast<Cursor*>(cursor)->at_end}; },
    .xColumn = read_column,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) {
          *rowid = static_cast<Cursor*>(cursor)->rowid();
          return SQLITE_OK;
        }};

}  // namespace

std::unique_ptr<TableRows> listed_rows(size_t count,
                                       std::function<void(size_t, int, Result)> cell) {
  struct Listed : TableRows {
    bool next() override { return ++row < count; }
    void column(int index, Result result) const override { cell(row, index, result); }

    size_t row = SIZE_MAX;  // just before the first
    size_t count = 0;
    std::function<void(size_t, int, Result)> cell;
  };
  auto rows = std::make_unique<Listed>();
  rows->count = count;
  rows->cell = std::move(cell);
  return rows;
}

std::unique_ptr<TableRows> listed_rows(std::vector<Row> rows) {
  const size_t count = rows.size();
  return listed_rows(count, [rows = std::move(rows)](size_t row, int column, Result result) {
    const auto give = [&]<typename Value>(const Value& value) {
      if constexpr (std::is_same_v<Value, Rounded>) {
        result.set(value.value);
      } else if constexpr (!std::is_same_v<Value, std::monostate>) {
        result.set(value);
      }
    };
    std::visit(give, rows[row].at(column));
  });
}

void Registry::add_table(TableFunction function) const {
  auto* module = new Module{std::move(function), session_};
  session_->database.check(sqlite3_create_module_v2(
      session_->database.handle(), module->function.name.c_str(), &callbacks, module,
      [](void* owned) { delete static_cast<Module*>(owned); }));
}

}  // namespace face::sql
