// sqlite-face sql: runs statements, for machines without a sqlite3 shell that loads extensions.
#include <iostream>

#include <unistd.h>

#include "cli/command.h"
#include "sql/registry.h"
#include "support/files.h"

namespace face::cli::sql_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::vector<std::string> scripts;
  Format format = Format::aligned;
};

// As in the sqlite3 shell, except that a missing file is an error and not NULL.
void add_file_functions(const sql::Registry& registry) {
  registry.add_scalar({"readfile", 1, 1, sql::Effects::writes},
                      [](const sql::Arguments& arguments, sql::Result result) {
                        result.set(read_file(arguments.text(0, "path")));
                      });
  registry.add_scalar({"writefile", 2, 2, sql::Effects::writes},
                      [](const sql::Arguments& arguments, sql::Result result) {
                        const ByteView content = arguments.type(1) == sql::Type::text
                                                     ? bytes_of(arguments.text(1, "content"))
                                                     : arguments.blob(1, "content");
                        write_file(arguments.text(0, "path"), content);
                        result.set(content.size());
                      });
}

void run_script(store::Database& database, std::string_view script, Format format) {
  while (auto statement = database.prepare_next(script)) print_rows(*statement, format);
}

// Runs each statement once it is complete. At a terminal, an error does not end the program.
void run_standard_input(store::Database& database, Format format) {
  const bool interactive = isatty(STDIN_FILENO) != 0;
  std::string script;
  for (std::string line;;) {
    if (interactive) fmt::print(stderr, "{}> ", script.empty() ? "face" : " ...");
    if (!std::getline(std::cin, line)) return run_script(database, script, format);
    script += line + '\n';
    if (sqlite3_complete(script.c_str()) == 0) continue;
    try {
      run_script(database, std::exchange(script, {}), format);
    } catch (const Error& error) {
      if (!interactive) throw;
      fmt::print(stderr, "{}\n", error.what());
    }
  }
}

void run(const Request& request) {
  Connection connection(request.database, Access::any);
  add_file_functions(sql::Registry(connection.shared_session()));
  if (request.scripts.empty()) run_standard_input(connection.database(), request.format);
  for (const std::string& script : request.scripts) {
    run_script(connection.database(), script, request.format);
  }
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.add_option("SQL", request.scripts, "Statements to run (default: standard input)");
  add_format_options(app, request.format);
}

const Command command("sql", "Run SQL with the face functions loaded", define);

}  // namespace
}  // namespace face::cli::sql_command
