// sqlite-face report: the error rates of stored runs or of score files, as a table or a page.
#include "cli/command.h"
#include "cli/render/html.h"
#include "cli/render/latex.h"
#include "cli/render/output.h"
#include "cli/score_options.h"
#include "evaluation/report/analysis.h"
#include "evaluation/report/tables.h"
#include "loader/scores/summary.h"
#include "loader/scores/write.h"

namespace face::cli::report_command {
namespace {

struct Request {
  DatabaseOptions database;
  loader::ScoreFiles scores;
  report::Scope scope;
  std::string table = "summary";
  Format format = Format::aligned;
  bool latex = false;
  bool html = false;
  std::optional<std::filesystem::path> output;
};

void choose_format_by_output(Request& request) {
  if (!request.output || request.latex || request.format != Format::aligned) return;
  const std::filesystem::path extension = request.output->extension();
  request.html = extension == ".html" || extension == ".htm";
  request.latex = extension == ".tex";
  if (extension == ".csv") request.format = Format::csv;
  if (extension == ".json") request.format = Format::json;
  if (!request.html && !request.latex && request.format == Format::aligned && extension != ".txt") {
    throw Error("-o is {}; expected a name ending in .html, .tex, .csv, .json or .txt",
                quote(request.output->string()));
  }
}

// The first argument is a database or else, with the others, a score file.
bool names_score_files(Request& request, const CLI::App& file_options) {
  const std::string& first = request.database.path;
  if (is_database(first)) {
    if (request.scores.files.empty() && file_options.count_all() == 0) return false;
    throw Error("{} is a database; add score files to it with import scores", first);
  }
  if (request.scope.runs.size() > 1) throw Error("score files take one --run, as their name");
  if (!first.empty()) request.scores.files.insert(request.scores.files.begin(), first);
  if (!request.scope.runs.empty()) request.scores.run = request.scope.runs.front();
  request.database.path = ":memory:";
  return true;
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "{}\n", printable(note));
}

report::Report analyse(const Request& request, bool from_files) {
  if (from_files && !request.scope.needs_database()) {
    Job job(request.database.threads.value_or(available_threads()));
    report::Report report = loader::analyse(request.scores, request.scope, job);
    print_notes(report.notes);
    return report;
  }
  Connection connection(request.database, from_files ? Access::create : Access::existing);
  if (from_files)
    print_notes(loader::import_scores(connection.session(), request.scores, false).notes);
  return report::analyse(connection.session(), request.scope);
}

void print(const report::Table& table, Format format) {
  std::vector<std::string> columns;
  columns.reserve(table.columns.size());
  for (const report::Column& column : table.columns) {
    columns.push_back(format == Format::aligned ? column.heading : column.key);
  }
  TablePrinter printer(columns, format);
  for (const Row& row : table.rows) printer.add(row);
  printer.finish();
}

std::vector<std::filesystem::path> inputs_of(const loader::ScoreFiles& scores) {
  std::vector<std::filesystem::path> inputs = scores.files;
  inputs.insert(inputs.end(), scores.genuine.begin(), scores.genuine.end());
  inputs.insert(inputs.end(), scores.impostor.begin(), scores.impostor.end());
  return inputs;
}

void run(Request& request, const CLI::App& file_options) {
  choose_format_by_output(request);
  if (request.scope.faces && !request.html) throw Error("--faces needs -o FILE.html");
  if (!request.scope.attributes.empty() && request.table == "summary")
    request.table = "demographics";
  const report::TableKind& kind = report::table_kinds().at(request.table);
  request.scope.figures = request.html;
  request.scope.identification = request.scope.demographics = request.html;
  kind.widen(request.scope);
  const report::Report report = analyse(request, names_score_files(request, file_options));

  const std::string page = request.html ? report::html_page(report) : "";
  report::Table table = kind.make(report);
  if (!request.html && table.rows.empty()) throw Error("this table needs {}", kind.requirement);
  Output output(request.output, inputs_of(request.scores));
  if (request.format == Format::aligned) table.drop_empty_columns();
  if (request.html || request.latex) {
    fmt::print("{}", request.html ? page : report::latex_table(table));
  } else {
    print(table, request.format);
  }
  output.finish();
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  app.get_option("DB")->required(false)->description("A database, or a score file");
  app.add_option("FILE", request->scores.files, "More score files");
  app.add_option("-o,--output", request->output,
                 "FILE.html for the whole report; FILE.tex, .csv, .json or .txt for one table");
  app.add_option("--run", request->scope.runs, "Only this run; for score files, one name for all")
      ->allow_extra_args(false);
  app.add_option("--table", request->table, "Which table to print (default: summary)")
      ->check(CLI::IsMember(report::table_kinds()));
  add_format_options(app, request->format);
  app.add_flag("--latex", request->latex, "Print LaTeX")->excludes("--csv")->excludes("--json");
  app.add_option("--by", request->scope.attributes, "Group by this attribute (default: by each)")
      ->allow_extra_args(false);
  app.add_option("--fmr", request->scope.fmr,
                 "The FMR that sets the groups' threshold (default: 0.01)")
      ->check(CLI::Range(0.0, 1.0).description(""));
  app.add_flag("--faces", request->scope.faces, "Show the worst errors' faces and names");
  const CLI::App* file_options = add_score_file_options(app, request->scores);
  app.callback([request, file_options] { run(*request, *file_options); });
}

const Command command("report", "Report the error rates of stored runs, or of score files", define);

}  // namespace
}  // namespace face::cli::report_command
