// Sets a switch of the connection, which unlike a pragma works inside a transaction, and puts it
// back.
#pragma once

#include <memory>

#include "store/db/database.h"
#include "store/db/schema.h"
#include "store/db/sqlite.h"

namespace face::store {

class Switched {
 public:
  Switched(Database& database, int option, int value)
      : handle_(database.handle()), option_(option) {
    database.check(sqlite3_db_config(handle_, option, -1, &before_));
    database.check(sqlite3_db_config(handle_, option, value, nullptr));
  }
  Switched(const Switched&) = delete;
  ~Switched() { sqlite3_db_config(handle_, option_, before_, nullptr); }

 private:
  sqlite3* handle_;
  int option_;
  int before_ = 0;
};

// For writing many rows into those tables, by a caller who does their triggers' work in bulk. Null,
// and nothing is switched, if the user has added any. It ends running statements, so it is only for
// a connection of one's own.
inline std::unique_ptr<Switched> triggers_off_if_ours(
    Database& database, std::initializer_list<std::string_view> tables) {
  for (const std::string_view table : tables) {
    for (const std::string& trigger : database.strings(
             "SELECT name FROM main.sqlite_schema WHERE type = 'trigger' AND lower(tbl_name) = ?1",
             table)) {
      if (!is_own_trigger(trigger)) return nullptr;
    }
  }
  return std::make_unique<Switched>(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0);
}

}  // namespace face::store
