// Opens a database file with the extension's functions built in.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "store/db/session.h"

namespace face::cli {

struct DatabaseOptions {
  std::string path;  // ":memory:" for none
  std::optional<int> threads;
  bool trust_networks = false;
  bool writes_nothing = false;  // not even to upgrade a file of an earlier format
};

enum class Access {
  existing,  // the file must hold the face tables
  create,    // makes the file, readable by its owner only, and the tables, if they are missing
  any,       // likewise for a missing file, but an existing one is left without the tables
};

// If a command fails before storing anything in a file that it created, the file is removed.
// Ctrl-C interrupts whatever the connection is doing.
class Connection {
 public:
  Connection(const DatabaseOptions& options, Access access);
  Connection(const Connection&) = delete;
  ~Connection();

  store::Session& session() { return *session_; }
  const std::shared_ptr<store::Session>& shared_session() { return session_; }
  store::Database& database() { return session_->database; }

 private:
  void open(const DatabaseOptions& options, Access access);
  void close(bool failed) noexcept;

  sqlite3* handle_ = nullptr;
  std::shared_ptr<store::Session> session_;
  std::filesystem::path created_;
  bool has_committed_ = false;
};

}  // namespace face::cli
