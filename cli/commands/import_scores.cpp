// sqlite-face import scores: stores another system's scores as a run.
#include "cli/command.h"
#include "cli/score_options.h"
#include "loader/scores/write.h"

namespace face::cli::import_scores_command {
namespace {

struct Request {
  DatabaseOptions database;
  loader::ScoreFiles scores;
  bool replace = false;
  Format format = Format::aligned;
};

void print(const loader::ScoreImport& summary, Format format) {
  TablePrinter table({"run", "split", "genuine", "impostor", "unscored", "eer_percent"}, format);
  const auto count = [](size_t number) { return static_cast<int64_t>(number); };
  for (const loader::ImportedScores& set : summary.sets) {
    table.add({set.run, set.split, count(set.genuine), count(set.impostor), count(set.failures),
               percent(set.eer)});
  }
  table.finish();
  print_notes(stderr, summary.notes);
  if (summary.added == 0) fmt::print(stderr, "These scores were already stored.\n");
}

void run(const Request& request) {
  Connection connection(request.database, Access::any);
  print(loader::import_scores(connection.session(), request.scores, request.replace),
        request.format);
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.add_option("FILE", request.scores.files,
                 "Files of bob, pyeer, Kaldi, VoxCeleb or OpenBR, or CSV with named columns");
  app.add_option("--run", request.scores.run, "The run's name (default: each file's)");
  app.add_flag("--replace", request.replace, "Replace stored scores that differ from these");
  add_format_options(app, request.format);
  add_score_file_options(app, request.scores);
}

const Command command("import scores", "Import another system's scores as a run", define);

}  // namespace
}  // namespace face::cli::import_scores_command
