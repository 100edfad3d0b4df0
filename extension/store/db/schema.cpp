#include "store/db/schema.h"

#include "store/db/migration.h"

namespace face::store {
namespace {

constexpr std::string_view schema_sql =
#include "schema.inc"
    ;

bool has_face_tables(Database& database, std::string_view schema) {
  return database.exists(
      fmt::format("SELECT 1 FROM {}.sqlite_schema WHERE name = 'face_state'", quoted_name(schema)));
}

}  // namespace

int stored_format(Database& database) {
  if (!has_face_tables(database, "main")) return 0;
  Statement state = database.query("SELECT format FROM main.face_state");
  if (!state.step() || state.integer(0) < 1) throw Error("the table face_state is damaged");
  if (state.integer(0) > schema_format) {
    throw Error("this database has format {}, which is newer than this sqlite-face reads ({})",
                state.integer(0), schema_format);
  }
  return static_cast<int>(state.integer(0));
}

void require_schema(Database& database) {
  const int format = stored_format(database);
  if (format == schema_format) return;
  if (format > 0) {
    throw Error(
        "this database has format {}; SELECT face_init() on a connection that may write "
        "upgrades it to format {}",
        format, schema_format);
  }
  for (const std::string& schema : database.schemas()) {
    if (!has_face_tables(database, schema)) continue;
    throw Error("the face tables are in the attached database {}; open that file as the main one",
                quote(schema));
  }
  throw Error("this database has no face tables; SELECT face_init() creates them");
}

void create_schema(Database& database) {
  if (stored_format(database) == schema_format) return;
  const KeepLastRowid keep(database);
  Transaction transaction(database);
  // Another process may have done it while this one waited for the lock.
  const int format = stored_format(database);
  if (format == 0) {
    database.run_script(schema_sql);
  } else if (format < schema_format) {
    migrate(database, format, schema_sql);
  }
  transaction.commit();
}

bool is_own_trigger(std::string_view name) {
  const std::string start = fmt::format("CREATE TRIGGER main.{}", name);
  return schema_sql.contains(start + ' ') || schema_sql.contains(start + '\n');
}

void refuse_attached_ids(Database& database) {
  for (const std::string& schema : database.schemas()) {
    if (schema == "main" || !database.is_reading(schema) || !has_face_tables(database, schema))
      continue;
    throw Error(
        "the attached face database {} is in use by this statement or transaction, and image ids "
        "are those of the main one; pass its photos or vectors, or open it as the main database",
        quote(schema));
  }
}

void write(Database& database, const std::function<void()>& work) {
  bool started = false;
  try {
    database.atomically([&] {
      started = true;
      work();
    });
  } catch (const DatabaseError& error) {
    if (!started && error.is_about_the_sql()) require_schema(database);
    throw;
  }
}

void prepare_to_write(Database& database) {
  if (database.in_transaction() && !database.is_writing("main")) write(database, [] {});
}

}  // namespace face::store
