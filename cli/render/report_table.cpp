#include "cli/render/report_table.h"

#include "cli/command.h"
#include "cli/render/latex.h"

namespace face::cli {
namespace {

void add_rates(CLI::App& app, const std::string& name, std::vector<double>& rates,
               const std::string& description) {
  app.add_option(name, rates, description + " (default: powers of ten)")
      ->check(CLI::Range(1e-12, 1.0).description(""))
      ->type_name("RATE,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

}  // namespace

void add_table_options(CLI::App& app, TableRequest& request) {
  report::Scope& scope = request.scope;
  app.add_option("--table", request.name, "Which of the report's tables to print")
      ->check(CLI::IsMember(report::table_kinds()));
  add_format_options(app, request.format);
  app.add_flag("--latex", request.latex, "Print LaTeX")->excludes("--csv")->excludes("--json");
  app.add_option("--show", request.columns, "Only these columns, by their names in --csv")
      ->type_name("COLUMN,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--caption", request.caption, "The caption of a LaTeX table");
  app.add_option("--label", request.label, "Its label, such as tab:lfw");
  add_rates(app, "--far", scope.fars, "The false accept rates of the table tar");
  add_rates(app, "--fpir", scope.fpirs,
            "The false positive identification rates of the table fnir");
  app.add_option("--dev-fmr", scope.dev_fmr,
                 "The FMR that sets the table transfer's threshold (default: the EER)")
      ->check(CLI::Range(0.0, 1.0).description(""));
  app.add_option("--measure", scope.measure,
                 "What the table protocols shows (default: the first that all have)")
      ->check(CLI::IsMember(
          std::vector<std::string>(report::measures.begin(), report::measures.end())));
}

report::Table make_table(const report::Report& report, const TableRequest& request) {
  const report::TableKind& kind = request.kind();
  report::Table table =
      request.format == Format::aligned ? kind.for_people(report) : kind.make(report);
  if (table.rows.empty()) throw Error("this table needs {}", kind.requirement);
  if (!request.columns.empty()) report::choose_columns(table, request.columns);
  if (request.format != Format::aligned) table.notes = report::overlap_notes(report);
  if (request.caption) table.caption = *request.caption;
  if (request.name == "runs") table.provenance.clear();
  return table;
}

void print_table(const report::Table& table, const TableRequest& request) {
  if (request.latex) return fmt::print("{}", report::latex_table(table, request.label));
  const bool is_for_people = request.format == Format::aligned;
  std::vector<std::string> columns;
  columns.reserve(table.columns.size());
  for (const report::Column& column : table.columns)
    columns.push_back(is_for_people ? column.heading : column.key);
  // A matrix's headings do not say what its cells are.
  if (is_for_people && request.kind().make_matrix != nullptr)
    fmt::print("{}\n\n", printable(table.caption));
  TablePrinter printer(columns, request.format);
  for (const Row& row : table.rows) printer.add(row);
  printer.finish();
  print_table_notes(table.notes, request.format);
  print_table_notes(table.provenance, request.format);
}

void print_table_notes(const std::vector<std::string>& notes, Format format) {
  if (format == Format::aligned && !notes.empty()) fmt::print("\n");
  print_notes(stream_for_notes(format), notes);
}

}  // namespace face::cli
