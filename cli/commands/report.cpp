// sqlite-face report: the error rates of stored runs or of score files, as a table, a page or
// figures.
#include "cli/command.h"
#include "cli/render/figures.h"
#include "cli/render/html.h"
#include "cli/render/output.h"
#include "cli/render/report_table.h"
#include "cli/score_options.h"
#include "loader/scores/summary.h"
#include "loader/scores/write.h"

namespace face::cli::report_command {
namespace {

struct Request : TableRequest {
  DatabaseOptions database;
  loader::ScoreFiles scores;
  bool html = false;
  std::string figure;
  std::optional<std::filesystem::path> figures;
  std::optional<std::filesystem::path> output;
};

void choose_format_by_output(Request& request) {
  if (!request.output || request.latex || request.format != Format::aligned) return;
  const std::filesystem::path extension = request.output->extension();
  request.html = extension == ".html" || extension == ".htm";
  request.latex = extension == ".tex";
  if (extension == ".csv") request.format = Format::csv;
  if (extension == ".json") request.format = Format::json;
  if (extension == ".svg" && request.figure.empty()) request.figure = "det";
  if (!request.html && !request.latex && request.format == Format::aligned &&
      request.figure.empty() && extension != ".txt") {
    throw Error("-o is {}; expected a name ending in .html, .tex, .csv, .json, .svg or .txt",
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

report::Report analyse(const Request& request, bool from_files) {
  if (from_files && !request.scope.needs_database()) {
    Job job(request.database.threads.value_or(available_threads()));
    report::Report report = loader::analyse(request.scores, request.scope, job);
    print_notes(stderr, report.notes);
    return report;
  }
  Connection connection(request.database, from_files ? Access::create : Access::existing);
  if (from_files)
    print_notes(stderr, loader::import_scores(connection.session(), request.scores, false).notes);
  return report::analyse(connection.session(), request.scope);
}

std::string chosen_figure(const report::Report& report, const std::string& name) {
  std::vector<std::string> names;
  for (const report::Figure& figure : report::all_figures(report)) {
    if (figure.name == name) return figure.chart.svg() + '\n';
    names.push_back(figure.name);
  }
  throw Error("these runs have no figure {}; they have {}", quote(name), quote(names));
}

void write_figures(const report::Report& report, const std::filesystem::path& folder) {
  create_directories(folder);
  for (const report::Figure& figure : report::all_figures(report))
    write_output(folder / (figure.name + ".svg"), figure.chart.svg() + '\n');
}

std::vector<std::filesystem::path> inputs_of(const loader::ScoreFiles& scores) {
  std::vector<std::filesystem::path> inputs = scores.files;
  inputs.append_range(scores.genuine);
  inputs.append_range(scores.impostor);
  return inputs;
}

void run(Request& request, const CLI::App& file_options) {
  choose_format_by_output(request);
  if (request.scope.faces && !request.html) throw Error("--faces needs -o FILE.html");
  report::Scope& scope = request.scope;
  if (request.name.empty()) request.name = scope.attributes.empty() ? "summary" : "demographics";
  scope.figures = request.html || request.figures || !request.figure.empty();
  scope.intervals = scope.figures;
  scope.identification = request.html || request.figures || request.figure.ends_with("cmc");
  scope.demographics = request.html;
  request.kind().widen(scope);
  const report::Report report = analyse(request, names_score_files(request, file_options));

  const bool is_table = !request.html && request.figure.empty();
  const report::Table table = is_table ? make_table(report, request) : report::Table();
  const std::string text = is_table       ? ""
                           : request.html ? report::html_page(report)
                                          : chosen_figure(report, request.figure);
  Output output(request.output, inputs_of(request.scores));
  is_table ? print_table(table, request) : fmt::print("{}", text);
  if (request.figures) write_figures(report, *request.figures);
  output.finish();
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  app.get_option("DB")->required(false)->description("A database, or a score file");
  app.add_option("FILE", request->scores.files, "More score files");
  app.add_option("-o,--output", request->output,
                 "FILE.html for the whole report; FILE.tex, .csv, .json or .txt for one table; "
                 "FILE.svg for one figure");
  app.add_option("--run", request->scope.runs, "Only this run; for score files, one name for all")
      ->allow_extra_args(false);
  add_table_options(app, *request);
  app.add_option("--figure", request->figure,
                 "Write this figure as SVG: det (default), roc, cmc, poses or scores");
  app.add_option("--figures", request->figures,
                 "Also write every figure as an SVG file, in this folder")
      ->type_name("FOLDER");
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
