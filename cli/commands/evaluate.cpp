// sqlite-face evaluate: trains each fold of a protocol, stores the scores and prints error rates.

#include "cli/command.h"
#include "cli/render/report_table.h"
#include "cli/render/runs.h"
#include "evaluation/run_plan.h"
#include "evaluation/runs.h"

namespace face::cli::evaluate_command {
namespace {

struct Request {
  DatabaseOptions database;
  evaluation::RunRequest runs;
  TableRequest table;
};

void run(Request& request) {
  Connection connection(request.database, Access::existing);
  // Each row goes into several indexes, whose pages the default 2 MB cannot hold.
  connection.database().run("PRAGMA cache_size = -131072");
  TableRequest& table = request.table;
  const std::vector<store::Run> runs = plan_runs(connection.database(), request.runs);
  for (const store::Run& planned : runs) {
    evaluation::store_run(connection.session(), planned);
    table.scope.runs.push_back(planned.name);
    if (table.name.empty() && planned.protocol != runs.front().protocol) table.name = "protocols";
  }
  if (table.name.empty() && (table.latex || !table.columns.empty())) table.name = "summary";
  if (table.name.empty()) return print_runs(connection.session(), table.scope.runs, table.format);
  table.scope.intervals = false;
  table.kind().widen(table.scope);
  print_table(make_table(report::analyse(connection.session(), table.scope), table), table);
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  evaluation::RunRequest& runs = request->runs;
  add_database_options(app, request->database);
  app.add_option("PROTOCOL", runs.protocols,
                 "A name in face_protocols; or several, as a,b or 'cfp/*' or feret/standard")
      ->required();
  app.add_option("METHOD", runs.methods, "Methods to run; fusion fuses the others named");
  app.add_option("--options", runs.options, "Training and scoring options, as a JSON object");
  app.add_option("--model", runs.model, "Score with this stored model instead of training");
  app.add_option("--run", runs.run, "The run's name (default: PROTOCOL/METHOD)");
  add_table_options(app, request->table);
  app.callback([request] { run(*request); });
}

const Command command("evaluate", "Train on a protocol, store its scores and print error rates",
                      define);

}  // namespace
}  // namespace face::cli::evaluate_command
