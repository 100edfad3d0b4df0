#include "store/schema.h"

namespace face::store {
namespace {

constexpr std::string_view schema_sql =
#include "schema.inc"
    ;

}  // namespace

bool has_schema(Database& database) {
  if (!database.exists("SELECT 1 FROM main.sqlite_schema WHERE name = 'face_state'")) return false;
  Statement state = database.query("SELECT format FROM main.face_state");
  if (!state.step() || state.integer(0) < 1) throw Error("the table face_state is damaged");
  if (state.integer(0) > schema_format) {
    throw Error("this database has format {}, which is newer than this sqlite-face reads ({})",
                state.integer(0), schema_format);
  }
  return true;
}

void require_schema(Database& database) {
  if (!has_schema(database)) {
    throw Error("this database has no face tables; SELECT face_init() creates them");
  }
}

void prepare_to_write(Database& database) {
  if (!database.in_transaction() || database.is_writing("main")) return;
  try {
    database.run("DELETE FROM main.face_state WHERE 0");
  } catch (const DatabaseError&) {
    require_schema(database);
    throw;
  }
}

void create_schema(Database& database) {
  if (has_schema(database)) return;
  const KeepLastRowid keep(database);
  Transaction transaction(database);
  // Another process may have created them while this one waited for the lock.
  if (!has_schema(database)) database.run_script(schema_sql);
  transaction.commit();
}

}  // namespace face::store
