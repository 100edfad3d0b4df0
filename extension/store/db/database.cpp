#include "store/db/database.h"

#include <atomic>
#include <utility>

#include "store/db/sqlite.h"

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

bool DatabaseError::is_about_the_sql() const { return code_ == SQLITE_ERROR; }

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

void Statement::bind_next(LentText value) {
  const std::string_view text = value.text.empty() ? "" : value.text;
  database_->check(
      sqlite3_bind_text64(handle_, ++bound_, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8));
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

bool Statement::is_newly_compiled() {
  const bool again = sqlite3_stmt_status(handle_, SQLITE_STMTSTATUS_REPREPARE, 1) > 0;
  return again || sqlite3_stmt_status(handle_, SQLITE_STMTSTATUS_RUN, 0) == 1;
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

namespace {

// What Database::atomically() passes to the SQL function that runs it. No SQL can forge the
// pointer.
struct Work {
  static constexpr const char* type = "face_work";
  const std::function<void()>& run;
  std::exception_ptr failure;
};

void run_work(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  auto* work = static_cast<Work*>(sqlite3_value_pointer(values[0], Work::type));
  if (work == nullptr) return;
  try {
    work->run();
  } catch (...) {
    work->failure = std::current_exception();
    sqlite3_result_error(context, "undone", -1);
  }
}

}  // namespace

Database::Database(sqlite3* handle) : handle_(handle) {
  check(sqlite3_create_function_v2(handle, "face_atomically", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                   nullptr, run_work, nullptr, nullptr, nullptr));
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

std::vector<std::string> Database::schemas() const {
  std::vector<std::string> names = {"main"};
  for (int i = 2; const char* name = sqlite3_db_name(handle_, i); ++i) names.emplace_back(name);
  return names;
}

bool Database::is_reading(const std::string& schema) const {
  return sqlite3_txn_state(handle_, schema.c_str()) > SQLITE_TXN_NONE;
}

// The statement inserts nothing, but might as far as SQLite knows, and so gets a journal of its
// own. That also covers the statements that run inside it.
void Database::atomically(const std::function<void()>& work) {
  const KeepLastRowid keep(*this);
  Work call{work};
  Statement outer =
      prepare("INSERT INTO main.face_state (format) SELECT NULL WHERE face_atomically(?1)");
  check(sqlite3_bind_pointer(outer.handle_, 1, &call, Work::type, nullptr));
  const int code = sqlite3_step(outer.handle_);
  if (call.failure) std::rethrow_exception(call.failure);
  if (code != SQLITE_DONE) check(code);
}

int64_t Database::last_rowid() const { return sqlite3_last_insert_rowid(handle_); }

void Database::run_script(std::string_view script) {
  while (std::optional<Statement> statement = prepare_next(script)) statement->run();
}

void Database::check(int code) const {
  if (code == SQLITE_OK) return;
  if (code == SQLITE_INTERRUPT) throw Interrupted();
  throw DatabaseError(code, sqlite3_errmsg(handle_));
}

std::string quoted_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char letter : name) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

Transaction::Transaction(Database& database)
    : database_(database), outermost_(!database.in_transaction()) {
  database_.run(outermost_ ? "BEGIN IMMEDIATE" : "SAVEPOINT face");
}

Transaction::~Transaction() {
  if (committed_) return;
  const char* undo = outermost_ ? "ROLLBACK" : "ROLLBACK TO face; RELEASE face";
  if (sqlite3_exec(database_.handle(), undo, nullptr, nullptr, nullptr) != SQLITE_INTERRUPT) return;
  // An interrupted connection parses no SQL. But it rolls back if any write is interrupted, and
  // this one needs no parsing.
  sqlite3_blob* token = nullptr;
  sqlite3_blob_open(database_.handle(), "main", "face_state", "token", 1, 1, &token);
  sqlite3_blob_close(token);
}

void Transaction::commit() {
  database_.run(outermost_ ? "COMMIT" : "RELEASE face");
  committed_ = true;
}

WithoutWaiting::WithoutWaiting(Database& database)
    : handle_(database.handle()), milliseconds_(database.integers("PRAGMA busy_timeout").at(0)) {
  if (milliseconds_ > 0) sqlite3_busy_timeout(handle_, 0);
}

WithoutWaiting::~WithoutWaiting() {
  if (milliseconds_ > 0) sqlite3_busy_timeout(handle_, milliseconds_);
}

KeepLastRowid::KeepLastRowid(Database& database)
    : handle_(database.handle()), rowid_(sqlite3_last_insert_rowid(handle_)) {}

KeepLastRowid::~KeepLastRowid() { sqlite3_set_last_insert_rowid(handle_, rowid_); }

}  // namespace face::store
