// sqlite-face export scores: writes a run in bob's CSV format.
#include <algorithm>
#include <cmath>

#include "cli/command.h"
#include "cli/render/output.h"
#include "evaluation/report/attributes.h"
#include "evaluation/report/sets.h"
#include "loader/scores/trial.h"

namespace face::cli::export_scores_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string run;
  std::optional<std::string> split;
  std::optional<std::filesystem::path> output;
};

// A claim on several gallery images has no image of its own, and goes by its subject.
constexpr std::string_view trials_sql = R"(
  SELECT coalesce(probe_label, (SELECT name FROM main.face_images WHERE id = probe_id)),
         coalesce(gallery_label, (SELECT name FROM main.face_images WHERE id = gallery_id),
                  iif(probe_id IS NOT NULL, gallery_subject, NULL)),
         probe_subject, gallery_subject, genuine, score, fold, pose
  FROM main.face_scores WHERE run = ?1 AND split = ?2 AND genuine NOT NULL
  ORDER BY fold, pose, rowid)";

// bob keeps each split in a file of its own.
std::string choose_split(store::Database& database, const Request& request) {
  const std::vector<std::string> splits = report::splits_of(database, request.run);
  if (request.split ? !std::ranges::contains(splits, *request.split) : splits.size() > 1) {
    throw Error("run {} has the splits {}; choose one with --split", quote(request.run),
                quote(splits));
  }
  return request.split.value_or(splits.front());
}

std::vector<std::string> header(const std::vector<report::AttributeValues>& attributes) {
  std::vector<std::string> columns = {"probe_template_id",
                                      "probe_subject_id",
                                      "bio_ref_template_id",
                                      "bio_ref_subject_id",
                                      "score",
                                      "fold",
                                      "pose"};
  for (const report::AttributeValues& attribute : attributes) {
    columns.push_back("probe_" + attribute.name);
    columns.push_back("bio_ref_" + attribute.name);
  }
  return columns;
}

Row row_of(const store::Statement& trial, const std::vector<report::AttributeValues>& attributes) {
  std::string probe = trial.string(2);
  std::string gallery = trial.string(3);
  const bool genuine = trial.integer(4) != 0;
  if (probe.empty() || gallery.empty() || genuine != (probe == gallery)) {
    gallery = loader::unknown_subject;
    probe = genuine ? loader::unknown_subject : loader::other_unknown_subject;
  }
  Row row = {trial.string(0),
             probe,
             trial.string(1),
             gallery,
             trial.is_null(5) ? NAN : trial.real(5),
             trial.string(6),
             trial.string(7)};
  for (const report::AttributeValues& attribute : attributes) {
    for (const std::string& subject : {probe, gallery}) {
      const auto value = attribute.values.find(subject);
      row.push_back(value == attribute.values.end() ? Cell() : value->second);
    }
  }
  return row;
}

void export_scores(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  report::choose_runs(database, {request.run});
  const std::string split = choose_split(database, request);
  std::vector<report::AttributeValues> attributes =
      report::read_attributes(database, request.run, split);
  std::erase_if(attributes, [](const report::AttributeValues& attribute) {
    return attribute.of_images || attribute.name == "pose" || attribute.name.ends_with("_id");
  });

  Output output(request.output);
  TablePrinter table(header(attributes), Format::csv);
  for (auto trial = database.query(trials_sql, request.run, split); trial.step();) {
    table.add(row_of(trial, attributes));
  }
  table.finish();
  output.finish();
}

void define(CLI::App& app) {
  Request& request = start_command(app, export_scores);
  app.add_option("RUN,--run", request.run, "A run in face_scores")->required();
  app.add_option("--split", request.split, "dev or eval, if the run has both");
  app.add_option("-o,--output", request.output, "The file to write (default: standard output)");
}

const Command command("export scores", "Write a run's scores as CSV that bob reads", define);

}  // namespace
}  // namespace face::cli::export_scores_command
