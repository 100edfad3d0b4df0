// Sets a switch of the connection, which unlike a pragma works inside a transaction, and puts it
// back.
#pragma once

#include "store/db/database.h"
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

}  // namespace face::store
