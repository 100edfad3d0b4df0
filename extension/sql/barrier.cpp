#include "sql/barrier.h"

#include <new>

#include "store/db/database.h"

namespace face::sql {

int translate_exception(const char* function, char** message) noexcept {
  const auto fail = [&](int code, const char* cause) {
    sqlite3_free(*message);
    *message = sqlite3_mprintf("%s: %s", function, cause);
    return code;
  };
  try {
    throw;
  } catch (const Interrupted& error) {
    return fail(SQLITE_INTERRUPT, error.what());
  } catch (const store::DatabaseError& error) {
    return fail(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return fail(SQLITE_NOMEM, "out of memory");
  } catch (const std::exception& error) {
    return fail(SQLITE_ERROR, error.what());
  } catch (...) {
    return fail(SQLITE_ERROR, "unknown failure");
  }
}

}  // namespace face::sql
