#include "cli/connection.h"

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "cli/render/progress.h"
#include "sql/install.h"
#include "store/db/schema.h"

namespace face::cli {
namespace {

constexpr int busy_timeout_ms = 10'000;
constexpr int steps_between_checks = 10'000;

volatile std::sig_atomic_t stop_requested = 0;
const sqlite3_api_routines* api_table = nullptr;

// Being an automatic extension is the only way for a program to be handed SQLite's API table.
int receive_api_table(sqlite3*, char**, const sqlite3_api_routines* api) {
  api_table = api;
  return SQLITE_OK;
}

// The first Ctrl-C unwinds and rolls back; a second one kills.
void catch_interrupt() {
  struct sigaction action = {};
  action.sa_handler = [](int) { stop_requested = 1; };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
}

// SQLite would create it readable by all. Its journal and WAL files take the same mode.
void create_private_file(const std::string& path) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) throw Error("cannot create it: {}", std::strerror(errno));
  ::close(file);
}

}  // namespace

Connection::Connection(const DatabaseOptions& options, Access access) {
  try {
    open(options, access);
  } catch (const Error& error) {
    close(true);
    throw Error("{}: {}", options.path, error.what());
  }
}

Connection::~Connection() { close(std::uncaught_exceptions() > 0); }

void Connection::open(const DatabaseOptions& options, Access access) {
  const bool in_memory = options.path == ":memory:";
  const bool is_new = in_memory || !std::filesystem::exists(options.path);
  if (is_new && access == Access::existing) throw Error("no such database");
  if (is_new && !in_memory) {
    create_private_file(options.path);
    created_ = options.path;
  }

  // An absolute path, so that a name starting with "file:" is not taken for a URI.
  const std::string name =
      in_memory ? options.path : std::filesystem::absolute(options.path).string();
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);  // which takes a lock at every allocation
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(receive_api_table));
  if (sqlite3_open_v2(name.c_str(), &handle_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                      nullptr) != SQLITE_OK) {
    throw Error("{}", sqlite3_errmsg(handle_));
  }
  sqlite3_busy_timeout(handle_, busy_timeout_ms);
  catch_interrupt();
  sqlite3_progress_handler(
      handle_, steps_between_checks, [](void*) { return int{stop_requested}; }, nullptr);

  store::adopt_host(api_table);
  session_ = sql::install(handle_);
  session_->progress = show_progress;
  session_->should_stop = [] { return stop_requested != 0; };
  session_->config.unknown_networks = options.trust_networks;
  if (options.threads) session_->config.threads = *options.threads;

  // A user's own tables may refer to ours.
  database().run("PRAGMA foreign_keys = ON");
  const bool may_migrate = !options.writes_nothing && store::stored_format(database()) != 0;
  if (is_new || access == Access::create || may_migrate) store::create_schema(database());
  if (access == Access::existing || store::stored_format(database()) != 0)
    store::require_schema(database());
  const auto note_commit = [](void* connection) {
    static_cast<Connection*>(connection)->has_committed_ = true;
    return 0;
  };
  sqlite3_commit_hook(handle_, note_commit, this);
}

void Connection::close(bool failed) noexcept {
  sqlite3_close_v2(handle_);
  std::error_code ignored;
  if (failed && !has_committed_ && !created_.empty()) std::filesystem::remove(created_, ignored);
}

}  // namespace face::cli
