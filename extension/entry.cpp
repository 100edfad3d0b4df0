// The only symbol that libface_core.so exports; stub.cpp calls it.
#include "sql/barrier.h"
#include "sql/install.h"

extern "C" [[gnu::visibility("default")]] int sqlite3_face_core_init(
    sqlite3* handle, char** message, const sqlite3_api_routines* api) {
  try {
    face::store::adopt_host(api);
  } catch (const std::exception& refusal) {
    *message = api->mprintf("sqlite-face %s", refusal.what());
    return SQLITE_ERROR;
  }
  return face::sql::guard("sqlite-face", message, [&] { face::sql::install(handle); });
}
