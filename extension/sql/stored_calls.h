// SQLite keeps a DIRECTONLY function out of views, triggers and defaults. But 3.40 lets a CHECK
// constraint call one, unless it is also DETERMINISTIC, which a writer must not claim: SQLite would
// then call it before a loop that may have no rows. So writers look for such constraints
// themselves.
#pragma once

#include <map>
#include <set>
#include <string>

#include "store/db/database.h"

namespace face::sql {

class StoredCalls {
 public:
  // Throws Error if a CHECK constraint of a database that is being read may be calling `function`.
  void refuse(store::Database& database, const std::string& function);

 private:
  std::map<std::string, std::set<std::string>> by_schema_;  // the names that its constraints call
};

}  // namespace face::sql
