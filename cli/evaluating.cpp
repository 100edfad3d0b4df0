#include "cli/evaluating.h"

#include "cli/render/runs.h"
#include "evaluation/runs.h"

namespace face::cli {

void add_system_options(CLI::App& app, evaluation::RunRequest& request) {
  app.add_option("--options", request.options, "Training and scoring options, as a JSON object");
  app.add_option("--model", request.model, "Score with this stored model instead of training");
}

void evaluate_and_print(const DatabaseOptions& database, const evaluation::RunRequest& request,
                        TableRequest table) {
  Connection connection(database, Access::existing);
  // Each row goes into several indexes, whose pages the default 2 MB cannot hold.
  connection.database().run("PRAGMA cache_size = -131072");
  const std::vector<store::Run> runs = plan_runs(connection.database(), request);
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

}  // namespace face::cli
