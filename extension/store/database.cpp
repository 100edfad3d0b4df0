#include "store/database.h"

#include <atomic>
#include <utility>

#include "store/sqlite.h"

const sqlite3_api_routines* sqlite3_api = nullptr;

namespace face::store {

void adopt_host(const sqlite3_api_routines* api) {
  constexpr int oldest_supported = 3'040'000;
  if (const auto version = api->libversion_number; version() < oldest_supported) {
    const auto name = api->libversion;
    throw Error("needs SQLite 3.40.0 or later; this program has {}", name());
  }
  const sqlite3_api_routines* adopted = nullptr;
  if (!std::atomic_ref(sqlite3_api).compare_exchange_strong(adopted, api) && adopted != api) {
    throw Error("is already loaded by another copy of SQLite in this process");
  }
}

// A statement left unfinalised makes sqlite3_close fail, and the only notice that SQLite gives
// before that check is to disconnect virtual tables. This one has no rows and exists to hear it.
struct CloseHook : sqlite3_vtab {
  using Shelves = std::shared_ptr<Database::Shelves>;
  Shelves shelves;

  static int connect(sqlite3* handle, void* owner, int, const char* const*, sqlite3_vtab** table,
                     char**) {
    if (const int code = sqlite3_declare_vtab(handle, "CREATE TABLE x(unused)")) return code;
    const Shelves& shelves = *static_cast<Shelves*>(owner);
    *table = new (std::nothrow) CloseHook{{}, shelves};
    shelves->hear_of_close = *table != nullptr;
    return *table != nullptr ? SQLITE_OK : SQLITE_NOMEM;
  }

  static int disconnect(sqlite3_vtab* table) {
    const auto* hook = static_cast<CloseHook*>(table);
    hook->shelves->hear_of_close = false;
    for (auto& [sql, shelf] : hook->shelves->by_sql) {
      for (sqlite3_stmt* statement : std::exchange(shelf, {})) sqlite3_finalize(statement);
    }
    delete hook;
    return SQLITE_OK;
  }

  static constexpr sqlite3_module module = {
      .xConnect = connect,
      .xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_CONSTRAINT; },
      .xDisconnect = disconnect};
};

Statement::Statement(Statement&& other) noexcept
    : database_(other.database_),
      handle_(std::exchange(other.handle_, nullptr)),
      shelf_(other.shelf_),
      bound_(other.bound_) {}

Statement::~Statement() {
  if (handle_ == nullptr) return;
  if (shelf_ != nullptr && database_->shelves_->hear_of_close &&
      shelf_->size() < shelf_->capacity()) {
    sqlite3_reset(handle_);
    sqlite3_clear_bindings(handle_);
    shelf_->push_back(handle_);
  } else {
    sqlite3_finalize(handle_);
  }
}

void Statement::rewind() { sqlite3_reset(handle_); }

void Statement::bind_next(std::nullopt_t) {
  database_->check(sqlite3_bind_null(handle_, ++bound_));
}

void Statement::bind_integer(int64_t value) {
  database_->check(sqlite3_bind_int64(handle_, ++bound_, value));
}

void Statement::bind_next(double value) {
  database_->check(sqlite3_bind_double(handle_, ++bound_, value));
}

// A null pointer would bind NULL, so empty values point at something.
void Statement::bind_next(std::string_view value) {
  database_->check(sqlite3_bind_text64(handle_, ++bound_, value.empty() ? "" : value.data(),
                                       value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind_next(ByteView value) {
  database_->check(sqlite3_bind_blob64(
      handle_, ++bound_, value.empty() ? "" : text_of(value).data(), value.size(), SQLITE_STATIC));
}

bool Statement::step() {
  const int code = sqlite3_step(handle_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_->check(code);
  return code == SQLITE_ROW;
}

void Statement::run() {
  while (step()) {
  }
}

int Statement::columns() const { return sqlite3_column_count(handle_); }

std::string_view Statement::column_name(int column) const {
  return sqlite3_column_name(handle_, column);
}

Type Statement::type(int column) const { return Type{sqlite3_column_type(handle_, column)}; }
int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_, column); }
double Statement::real(int column) const { return sqlite3_column_double(handle_, column); }

std::string_view Statement::text(int column) const {
  const auto* data = reinterpret_cast<const char*>(sqlite3_column_text(handle_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(handle_, column))};
}

ByteView Statement::blob(int column) const {
  const auto* data = static_cast<const uint8_t*>(sqlite3_column_blob(handle_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(handle_, column))};
}

Database::Database(sqlite3* handle) : handle_(handle) {
  check(sqlite3_create_module_v2(
      handle, "face_close_hook", &CloseHook::module, new CloseHook::Shelves(shelves_),
      [](void* owned) { delete static_cast<CloseHook::Shelves*>(owned); }));
}

Statement Database::prepare(std::string_view sql) {
  auto& by_sql = shelves_->by_sql;
  auto found = by_sql.find(sql);
  if (found == by_sql.end()) found = by_sql.emplace(sql, std::vector<sqlite3_stmt*>()).first;
  std::vector<sqlite3_stmt*>& shelf = found->second;
  sqlite3_stmt* handle = nullptr;
  if (shelf.empty()) {
    if (!shelves_->hear_of_close) {
      sqlite3_exec(handle_, "PRAGMA main.table_info(face_close_hook)", nullptr, nullptr, nullptr);
    }
    shelf.reserve(2);  // so that giving a statement back cannot throw
    check(sqlite3_prepare_v3(handle_, sql.data(), static_cast<int>(sql.size()),
                             SQLITE_PREPARE_PERSISTENT, &handle, nullptr));
  } else {
    handle = shelf.back();
    shelf.pop_back();
  }
  return {*this, handle, &shelf};
}

std::optional<Statement> Database::prepare_next(std::string_view& script) {
  while (!script.empty() && script.front() != '\0') {
    sqlite3_stmt* handle = nullptr;
    const char* rest = nullptr;
    check(sqlite3_prepare_v2(handle_, script.data(), static_cast<int>(script.size()), &handle,
                             &rest));
    script.remove_prefix(rest - script.data());
    if (handle != nullptr) return Statement(*this, handle, nullptr);
  }
  return std::nullopt;
}

bool Database::in_transaction() const { return sqlite3_get_autocommit(handle_) == 0; }

bool Database::is_writing(const char* schema) const {
  return sqlite3_txn_state(handle_, schema) == SQLITE_TXN_WRITE;
}

void Database::run_script(std::string_view script) {
  while (std::optional<Statement> statement = prepare_next(script)) statement->run();
}

void Database::check(int code) const {
  if (code == SQLITE_OK) return;
  if (code == SQLITE_INTERRUPT) throw Interrupted();
  throw DatabaseError(code, sqlite3_errmsg(handle_));
}

Transaction::Transaction(Database& database)
    : database_(database), outermost_(!database.in_transaction()) {
  database_.run(outermost_ ? "BEGIN IMMEDIATE" : "SAVEPOINT face");
}

Transaction::~Transaction() {
  if (committed_) return;
  sqlite3_exec(database_.handle(), outermost_ ? "ROLLBACK" : "ROLLBACK TO face; RELEASE face",
               nullptr, nullptr, nullptr);
}

void Transaction::commit() {
  database_.run(outermost_ ? "COMMIT" : "RELEASE face");
  committed_ = true;
}

KeepLastRowid::KeepLastRowid(Database& database)
    : handle_(database.handle()), rowid_(sqlite3_last_insert_rowid(handle_)) {}

KeepLastRowid::~KeepLastRowid() { sqlite3_set_last_insert_rowid(handle_, rowid_); }

}  // namespace face::store
