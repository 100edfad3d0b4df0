#include "store/db/migration.h"

#include <algorithm>

#include <fmt/format.h>

#include "store/db/sqlite.h"
#include "store/db/switched.h"

namespace face::store {
namespace {

// A table whose definition changes. It is set aside, made anew, and given its rows back.
struct Rebuilt {
  std::string_view name;
  std::string_view last_column;  // as the old format wrote it; a user's own columns follow it
};

// Each leads straight to the current format, since tables and triggers come from the current
// schema.
struct Migration {
  std::string_view script;  // of schema/migrations
  std::vector<Rebuilt> rebuilt;
  std::vector<Rebuilt> replaced;       // tables that the script turns into something else
  std::vector<std::string_view> kept;  // tables and indexes that stay as they are
};

const Migration& migration_from(int format) {
  static const std::vector<Migration> migrations = {{
#include "from_format_1.inc"
      ,
      {{"face_images", "-- of the photo or vector as it was added\n"},
       {"face_vectors", "vector BLOB NOT NULL"},
       {"face_models", "model BLOB NOT NULL\n"}},
      {{"face_photos", "photo BLOB NOT NULL"}},
      {"face_state",
       "face_subjects",
       "face_poses",
       "face_landmarks",
       "face_protocols",
       "face_protocol_images",
       "face_protocol_images_by_image",
       "face_protocol_pairs",
       "face_protocol_pairs_by_gallery",
       "face_protocol_pairs_by_probe",
       "face_scores",
       "face_scores_by_group",
       "face_scores_by_gallery",
       "face_scores_by_probe",
       "face_scores_by_claim",
       "face_enrolments",
       "face_enrolments_by_image",
       "face_gallery_blocks",
       "face_templates",
       "face_search_blocks"}}};
  return migrations.at(format - 1);
}

struct Definition {
  std::string type;
  std::string name;
  std::string sql;
};

// Every statement of the schema names its object first, as main.NAME.
std::vector<Definition> definitions_in(std::string_view schema) {
  std::vector<Definition> all;
  for (size_t end = schema.find(';'); end != std::string_view::npos;
       end = schema.find(';', end + 1)) {
    const std::string sql(schema.substr(0, end + 1));
    const size_t at = sql.find(" main.");
    if (at == std::string::npos || sqlite3_complete(sql.c_str()) == 0) continue;
    const size_t word = sql.rfind(' ', at - 1) + 1;
    const size_t name = sql.find('.', at) + 1;
    all.push_back({sql.substr(word, at - word),
                   sql.substr(name, sql.find_first_of(" \n", name) - name), sql});
    schema.remove_prefix(std::exchange(end, 0) + 1);
  }
  return all;
}

// The file's own text is a stranger's: whatever follows its first statement is not run.
void run_first(Database& database, std::string_view sql) {
  database.prepare_next(sql).value().run();
}

// As ALTER TABLE added them: each after a comma.
std::string own_columns(Database& database, const Rebuilt& table) {
  const auto found =
      database.strings("SELECT sql FROM main.sqlite_schema WHERE name = ?1", table.name);
  const size_t at = found.empty() ? std::string::npos : found[0].find(table.last_column);
  if (at == std::string::npos)
    throw Error("the table {} is not as sqlite-face made it", table.name);
  const size_t start = at + table.last_column.size();
  return found[0].substr(start, found[0].rfind(')') - start);
}

std::string set_aside_name(std::string_view table) { return fmt::format("{}_set_aside", table); }

// Some at a time, so that each lot reuses the pages that the last one freed.
void move_rows_back(Database& database, std::string_view table) {
  const std::string old = set_aside_name(table);
  std::vector<std::string> columns =
      database.strings("SELECT name FROM pragma_table_info(?1, 'main')", old);
  for (std::string& column : columns) column = quoted_name(column);
  const std::string lot = fmt::format(
      "FROM main.{0} WHERE rowid IN (SELECT rowid FROM main.{0} ORDER BY rowid LIMIT {1})", old,
      table == "face_models" ? 1 : 4096);
  while (database.exists("SELECT 1 " + lot)) {
    database.run(fmt::format("INSERT INTO main.{0} ({1}) SELECT {1} {2}", table,
                             fmt::join(columns, ", "), lot));
    database.run("DELETE " + lot);
  }
  database.run_script("DROP TABLE main." + old);
}

class Migrator {
 public:
  Migrator(Database& database, const Migration& migration, std::string_view schema)
      : database_(database),
        migration_(migration),
        script_(migration.script),
        current_(definitions_in(schema)) {}

  void run() {
    for (const Rebuilt& table : migration_.replaced) {
      if (own_columns(database_, table).empty()) continue;
      throw Error("{} has columns of your own, and becomes a view; move them to face_images first",
                  table.name);
    }
    run_next_part();
    const std::vector<Definition> own = take_own_objects();
    run_next_part();
    make_tables();
    run_next_part();
    for (const Definition& object : current_) {
      if (is_procedural(object)) database_.run_script(object.sql);
    }
    run_next_part();
    for (const Definition& object : own) {
      if (!database_.exists("SELECT 1 FROM main.sqlite_schema WHERE (type, name) = (?1, ?2)",
                            object.type, object.name) ||
          object.type == "trigger") {
        run_first(database_, object.sql);
      }
    }
  }

 private:
  static bool is_procedural(const Definition& object) {
    return object.type == "VIEW" || object.type == "TRIGGER";
  }

  void run_next_part() {
    constexpr std::string_view mark = "\n-- @";
    script_.remove_prefix(script_.find(mark) + 1);
    database_.run_script(script_.substr(0, script_.find(mark)));
  }

  // The user's triggers must not take the moving of rows for changes.
  std::vector<Definition> take_own_objects() {
    std::vector<Definition> own;
    for (Statement rows =
             database_.query("SELECT type, name, sql FROM main.sqlite_schema"
                             " WHERE type IN ('index', 'trigger') AND sql NOT NULL ORDER BY rowid");
         rows.step();) {
      own.push_back({rows.string(0), rows.string(1), rows.string(2)});
    }
    for (const Definition& object : own) {
      if (object.type == "trigger")
        run_first(database_, "DROP TRIGGER main." + quoted_name(object.name));
    }
    return own;
  }

  void make_tables() {
    for (Definition object : current_) {
      if (is_procedural(object) || std::ranges::contains(migration_.kept, object.name)) continue;
      const auto rebuilt = std::ranges::find(migration_.rebuilt, object.name, &Rebuilt::name);
      if (rebuilt != migration_.rebuilt.end()) {
        object.sql.insert(object.sql.rfind(')'), own_columns(database_, *rebuilt));
        database_.run_script(fmt::format("ALTER TABLE main.{} RENAME TO {}", object.name,
                                         set_aside_name(object.name)));
      }
      run_first(database_, object.sql);
    }
    for (const Rebuilt& table : migration_.rebuilt) move_rows_back(database_, table.name);
  }

  Database& database_;
  const Migration& migration_;
  std::string_view script_;  // from the part that ran last
  std::vector<Definition> current_;
};

}  // namespace

void migrate(Database& database, int from_format, std::string_view current_schema) {
  // Otherwise setting a table aside would take the user's references and views with it, and
  // dropping it would cascade.
  const Switched foreign_keys(database, SQLITE_DBCONFIG_ENABLE_FKEY, 0);
  const Switched plain_renames(database, SQLITE_DBCONFIG_LEGACY_ALTER_TABLE, 1);
  try {
    Migrator(database, migration_from(from_format), current_schema).run();
  } catch (const Error& error) {
    const auto* cause = dynamic_cast<const DatabaseError*>(&error);
    throw DatabaseError(
        cause != nullptr ? cause->code() : SQLITE_ERROR,
        fmt::format("the database stays at format {}, since it cannot be upgraded: {}", from_format,
                    error.what()));
  }
}

}  // namespace face::store
