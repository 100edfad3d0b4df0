// sqlite-face evaluate: trains each fold of a protocol, stores the scores and prints error rates.

#include "cli/command.h"
#include "cli/evaluating.h"

namespace face::cli::evaluate_command {
namespace {

struct Request {
  DatabaseOptions database;
  evaluation::RunRequest runs;
  TableRequest table;
};

void run(const Request& request) {
  evaluate_and_print(request.database, request.runs, request.table);
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  evaluation::RunRequest& runs = request.runs;
  app.add_option("PROTOCOL", runs.protocols,
                 "A name in face_protocols; or several, as a,b or 'cfp/*' or feret/standard")
      ->required();
  app.add_option("METHOD", runs.methods, "Methods to run; fusion fuses the others named");
  add_system_options(app, runs);
  app.add_option("--run", runs.run, "The run's name (default: PROTOCOL/METHOD)");
  add_table_options(app, request.table);
}

const Command command("evaluate", "Train on a protocol, store its scores and print error rates",
                      define);

}  // namespace
}  // namespace face::cli::evaluate_command
