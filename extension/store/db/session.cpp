#include "store/db/session.h"

#include "store/db/cache.h"

namespace face::store {

Session::Session(sqlite3* handle) : database(handle), cache_(std::make_shared<Cache>()) {}

Job Session::job() {
  // sqlite3_is_interrupted() needs 3.41; on any version an interrupt makes a statement fail.
  const auto interrupted = [this] {
    try {
      database.run("SELECT 1");
    } catch (const Interrupted&) {
      return true;
    } catch (const DatabaseError&) {
      return false;
    }
    return should_stop && should_stop();
  };
  return Job(config.threads, interrupted, progress);
}

}  // namespace face::store
