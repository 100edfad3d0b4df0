// Presents a TableFunction to SQLite as an eponymous virtual table whose hidden columns are the
// parameters.
#include <fmt/format.h>

#include "sql/barrier.h"
#include "sql/registry.h"

namespace face::sql {
namespace {

// A query plan is one bit per parameter that is given, and this one if the batch is an IN list.
constexpr int batch_is_list = 1 << 30;

struct Module {
  TableFunction function;
  std::shared_ptr<store::Session> session;
};

struct Table : sqlite3_vtab {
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

struct Cursor : sqlite3_vtab_cursor {
  const TableFunction& function() const { return static_cast<Table*>(pVtab)->function; }

  void advance() {
    at_end = !rows->next();
    ++row_number;
  }

  OwnedValues arguments;
  OwnedValues batch;
  std::unique_ptr<Rows> rows;
  int64_t row_number = 0;
  bool at_end = true;
};

int connect(sqlite3* handle, void* module, int, const char* const*, sqlite3_vtab** table,
            char** message) {
  const auto& [function, session] = *static_cast<Module*>(module);
  const store::Database& database = session->database;
  const TableFunction& declared = function;
  return guard(declared.name.c_str(), message, [&] {
    const std::string schema =
        fmt::format("CREATE TABLE x({}, {} HIDDEN)", fmt::join(declared.columns, ", "),
                    fmt::join(declared.parameters, " HIDDEN, "));
    database.check(sqlite3_declare_vtab(handle, schema.c_str()));
    if (declared.effects == Effects::pure) sqlite3_vtab_config(handle, SQLITE_VTAB_INNOCUOUS);
    if (declared.effects == Effects::writes) sqlite3_vtab_config(handle, SQLITE_VTAB_DIRECTONLY);
    *table = new Table{{}, declared};
  });
}

int plan(sqlite3_vtab* table, sqlite3_index_info* query) {
  const TableFunction& function = static_cast<Table*>(table)->function;
  int given = 0;
  for (size_t parameter = 0; parameter < function.parameters.size(); ++parameter) {
    int usable = -1;
    bool mentioned = false;
    for (int i = 0; i < query->nConstraint; ++i) {
      const auto& constraint = query->aConstraint[i];
      if (constraint.op == SQLITE_INDEX_CONSTRAINT_EQ &&
          constraint.iColumn == static_cast<int>(function.columns.size() + parameter)) {
        mentioned = true;
        if (constraint.usable != 0 && usable < 0) usable = i;
      }
    }
    if (!mentioned) continue;
    if (usable < 0) return SQLITE_CONSTRAINT;  // it comes from a table that must be joined first
    query->aConstraintUsage[usable] = {++given, 1};
    query->idxNum |= 1 << parameter;
    if (parameter == function.batched_parameter && sqlite3_vtab_in(query, usable, 1) != 0) {
      query->idxNum |= batch_is_list;
    }
  }
  // A missing argument is reported by filter(): SQLite also asks about each arm of an OR alone.
  const int required = (1 << function.required_parameters) - 1;
  query->estimatedCost = (query->idxNum & required) == required ? 1e6 / (1 + given) : 1e99;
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
    cursor.row_number = 0;
    if (cursor.rows) cursor.advance();
  });
}

int next(sqlite3_vtab_cursor* base) {
  auto& cursor = *static_cast<Cursor*>(base);
  return guard(cursor.function().name.c_str(), &cursor.pVtab->zErrMsg, [&] { cursor.advance(); });
}

int column(sqlite3_vtab_cursor* base, sqlite3_context* context, int index) {
  const auto& cursor = *static_cast<Cursor*>(base);
  const TableFunction& function = cursor.function();
  if (static_cast<size_t>(index) < function.columns.size()) {
    return guard(function.name.c_str(), &cursor.pVtab->zErrMsg,
                 [&] { cursor.rows->column(index, Result(context)); });
  }
  const size_t parameter = index - function.columns.size();
  sqlite3_value* value = parameter == function.batched_parameter
                             ? cursor.batch.view().value(cursor.rows->batch_index())
                             : cursor.arguments.view().value(parameter);
  if (value != nullptr) sqlite3_result_value(context, value);
  return SQLITE_OK;
}

constexpr sqlite3_module callbacks = {
    .xConnect = connect,
    .xBestIndex = plan,
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<Table*>(table);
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
    .xColumn = column,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) {
          *rowid = static_cast<Cursor*>(cursor)->row_number;
          return SQLITE_OK;
        }};

}  // namespace

void Registry::add_table(TableFunction function) const {
  auto* module = new Module{std::move(function), session_};
  session_->database.check(sqlite3_create_module_v2(
      session_->database.handle(), module->function.name.c_str(), &callbacks, module,
      [](void* owned) { delete static_cast<Module*>(owned); }));
}

}  // namespace face::sql
