// sqlite-face experiment: the papers' figures, as the scripts of cli/experiments run on a protocol.
#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "cli/command.h"
#include "cli/render/figures.h"
#include "cli/render/output.h"
#include "cli/render/report_table.h"
#include "evaluation/protocol_scores.h"
#include "support/options.h"

namespace face::cli::experiment_command {
namespace {

// One query with the parameters :protocol and :options, under a comment that opens with its title.
struct Experiment {
  std::string_view name;
  std::string_view script;

  std::string title() const { return std::string(script.substr(3, script.find('\n') - 3)); }
};

constexpr auto experiments = std::to_array<Experiment>({
#include "experiments.inc"
});

struct Request {
  DatabaseOptions database;
  std::string protocol;
  std::vector<std::string> names;
  std::string options = "{}";
  bool print_sql = false;
  std::optional<std::filesystem::path> figures;
  Format format = Format::aligned;
};

void list_experiments(Format format) {
  TablePrinter table({"name", "shows"}, format);
  for (const Experiment& experiment : experiments) {
    table.add({std::string(experiment.name), experiment.title()});
  }
  table.finish();
}

const Experiment& find_experiment(std::string_view name) {
  const auto* found = std::ranges::find(experiments, name, &Experiment::name);
  if (found == experiments.end()) {
    throw Error("unknown experiment {}; 'sqlite-face experiment' lists them", quote(name));
  }
  return *found;
}

// With its parameters written out as SQL literals, so that what is printed is what is run.
std::string script_for(const Experiment& experiment, const Request& request,
                       store::Database& database) {
  const std::map<std::string_view, std::string> values = {
      {":protocol", request.protocol}, {":options", Options::parse(request.options).dump()}};
  std::string script(experiment.script);
  for (size_t at = script.find(':'); at != std::string::npos; at = script.find(':', at + 1)) {
    for (const auto& [parameter, value] : values) {
      if (script.compare(at, parameter.size(), parameter) != 0) continue;
      const std::string literal = database.strings("SELECT quote(?1)", value).front();
      script.replace(at, parameter.size(), literal);
      at += literal.size() - 1;
    }
  }
  return script;
}

// A row has a system, a pose and a rate, and perhaps a condition that splits the system's line.
class RatesToDraw {
 public:
  void add(const store::Statement& row) {
    std::map<std::string_view, std::string> labels;
    std::optional<double> rate;
    for (int i = 0; i < row.columns(); ++i) {
      const auto title = rate_titles.find(row.column_name(i));
      if (title == rate_titles.end()) {
        labels[row.column_name(i)] = row.string(i);
      } else if (!row.is_null(i) && !rate) {
        rate = row.real(i);
        title_ = title->second;
      }
    }
    const std::string& condition = labels["condition"];
    if (rate)
      rates_.push_back(
          {labels["system"] + (condition.empty() ? "" : ", " + condition), labels["pose"], *rate});
  }

  void write(const std::filesystem::path& folder, const Experiment& experiment) const {
    if (rates_.empty()) throw Error("{} gave no rates to draw", experiment.name);
    create_directories(folder);
    write_output(folder / fmt::format("{}.svg", experiment.name),
                 report::chart_by_place(rates_, experiment.title(), title_).svg() + '\n');
  }

 private:
  inline static const std::map<std::string_view, std::string> rate_titles = {
      {"eer_percent", "Equal error rate (%)"}, {"rank1_percent", "Recognition rate (%)"}};

  std::vector<report::PlacedRate> rates_;
  std::string title_;
};

void print_overlap(store::Session& session, const Request& request) {
  const evaluation::ProtocolScores scores(session, {request.protocol});
  const report::Provenance shared{.shared_subjects = std::ssize(scores.overlap().subjects),
                                  .shared_photos = std::ssize(scores.overlap().photos)};
  if (const std::string words = shared.overlap_in_words(); !words.empty())
    print_table_notes({fmt::format("{}: {}.", request.protocol, words)}, request.format);
}

void run(const Request& request) {
  if (request.print_sql && request.names.empty()) throw Error("--sql needs DB PROTOCOL NAME");
  if (request.names.empty()) return list_experiments(request.format);
  std::vector<Experiment> chosen(std::from_range,
                                 request.names | std::views::transform(find_experiment));
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  for (const Experiment& experiment : chosen) {
    const std::string script = script_for(experiment, request, database);
    if (request.print_sql) {
      fmt::print("{}", script);
      continue;
    }
    if (request.format == Format::aligned) {
      fmt::print("{}{}: {}\n\n", &experiment == chosen.data() ? "" : "\n", experiment.name,
                 experiment.title());
    }
    store::Statement rows = database.prepare(script);
    RatesToDraw drawing;
    print_rows(rows, request.format, {{"eer_percent", 2}, {"rank1_percent", 2}},
               [&] { drawing.add(rows); });
    if (request.figures) drawing.write(*request.figures, experiment);
    print_overlap(connection.session(), request);
  }
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.get_option("DB")->required(false);
  app.add_option("PROTOCOL", request.protocol, "A name in face_protocols");
  app.add_option("NAME", request.names, "Experiments to run; with none, they are listed");
  app.add_option("--options", request.options,
                 "Training options for every method, as a JSON object; a figure's own prevail");
  app.add_flag("--sql", request.print_sql, "Print the scripts instead of running them");
  app.add_option("--figures", request.figures, "Also draw each, as NAME.svg in this folder")
      ->type_name("FOLDER");
  add_format_options(app, request.format);
}

const Command command("experiment", "Reproduce a figure of the papers on a protocol", define);

}  // namespace
}  // namespace face::cli::experiment_command
