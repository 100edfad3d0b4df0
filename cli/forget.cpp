// sqlite-face forget: face_forget, and then what only a program can do: remove the deleted bytes.
#include "cli/command.h"

namespace face::cli {
namespace {

struct Request {
  DatabaseOptions database;
  std::vector<std::string> subjects;
  std::optional<std::string> models;
  bool only_finish = false;
  Format format = Format::aligned;
};

std::vector<Row> forget_all(store::Database& database, const Request& request) {
  std::vector<Row> rows;
  store::Transaction transaction(database);
  for (const std::string& subject : request.subjects) {
    const std::string result =
        database
            .strings("SELECT face_forget(?1, json_object('models', ?2))", subject, request.models)
            .front();
    store::Statement row = database.query(
        "SELECT ?1 ->> 'images', ?1 ->> 'scores', json_array_length(?1, '$.models')", result);
    row.step();
    rows.push_back({subject, row.integer(0), row.integer(1), row.integer(2)});
  }
  transaction.commit();
  return rows;
}

// Writing in this connection's journal mode also replaces and removes a journal that another
// program's journal_mode=PERSIST left behind.
void remove_deleted_bytes(store::Database& database) {
  try {
    // ANALYZE may have sampled names into this table.
    if (database.exists("SELECT 1 FROM main.sqlite_schema WHERE name = 'sqlite_stat4'")) {
      database.run("DELETE FROM main.sqlite_stat4 WHERE tbl GLOB 'face_*'");
    }
    database.run("VACUUM");
    if (database.integers("PRAGMA wal_checkpoint(TRUNCATE)").front() != 0) {
      throw Error("another connection is still reading the write-ahead log");
    }
  } catch (const Error& error) {
    throw Error("deleted bytes are still in the file: {}; run `forget --finish` later",
                error.what());
  }
}

void run(const Request& request) {
  if (request.subjects.empty() && !request.only_finish) throw Error("name a subject to forget");
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  database.run("PRAGMA secure_delete = ON");
  std::vector<Row> rows;
  try {
    rows = forget_all(database, request);
  } catch (const Error& error) {
    // The name may be unknown because an earlier run was killed after deleting it.
    if (std::string_view(error.what()).find("no subject is named") != std::string_view::npos) {
      remove_deleted_bytes(database);
    }
    throw;
  }
  remove_deleted_bytes(database);

  TablePrinter table({"subject", "images", "scores", "models"}, request.format);
  for (Row& row : rows) table.add(std::move(row));
  if (!rows.empty()) table.finish();
  if (request.models == "keep") {
    fmt::print(stderr, "Models that were kept still hold these faces and names.\n");
  }
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  app.add_option("SUBJECT", request->subjects, "Names in face_subjects");
  app.add_option("--models", request->models, "What to do with models that were trained on them")
      ->check(CLI::IsMember({"retrain", "drop", "keep"}));
  app.add_flag("--finish", request->only_finish,
               "Name nobody: only remove the bytes of rows that were deleted in SQL");
  add_format_options(app, request->format);
  app.callback([request] { run(*request); });
}

const Command command("forget", "Erase a person from the database and its side files", define);

}  // namespace
}  // namespace face::cli
