// sqlite-face search: who in a gallery is this?
#include <fmt/format.h>

#include "cli/decision.h"

namespace face::cli::search_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string gallery;
  std::vector<std::string> probes;
  int64_t k = 5;
  DecisionOptions decision;
  Format format = Format::aligned;
};

struct Outcome {
  std::vector<Row> rows;
  std::vector<std::string> faults;
  bool all_match = true;
};

void search_one(store::Database& database, const Request& request, const std::string& name,
                std::optional<double> threshold, Outcome& outcome) {
  const NamedFace probe(database, name);
  store::Statement hits = prepare_with_model(
      database, "SELECT rank, subject, image_id, score FROM face_search(?, ?, ?{})",
      request.decision.model);
  probe.bind_to(hits.bind(request.gallery));
  bind_model(hits.bind_more(request.k), request.decision.model);

  bool found_any = false;
  bool matches = false;
  for (; hits.step(); found_any = true) {
    const bool is_match = threshold && hits.real(3) >= *threshold;
    matches = matches || is_match;
    outcome.rows.push_back({name, hits.integer(0), hits.string(1), hits.integer(2), hits.real(3),
                            threshold ? Cell(is_match ? "match" : "no match") : Cell()});
  }
  outcome.all_match = outcome.all_match && matches;
  if (!found_any &&
      database.exists("SELECT 1 FROM main.face_enrolments WHERE gallery = ?1", request.gallery)) {
    throw Error("{}", no_face_advice(database));
  }
}

// The ranking is of use even without a decision, and one probe's fault does not stop the others.
Outcome search_all(store::Database& database, const Request& request) {
  Outcome outcome;
  std::optional<double> threshold;
  std::string undecided;
  try {
    threshold = choose_threshold(database, request.decision, request.gallery);
  } catch (const Error& error) {
    undecided = fmt::format("no decision: {} (see --fmr and --threshold)", error.what());
  }
  for (const std::string& probe : request.probes) {
    try {
      search_one(database, request, probe, threshold, outcome);
    } catch (const Error& error) {
      outcome.faults.push_back(fmt::format("{}: {}", printable(probe), error.what()));
    }
  }
  if (!undecided.empty() && !outcome.rows.empty()) outcome.faults.push_back(undecided);
  return outcome;
}

void run(const Request& request) {
  Connection connection(request.database, Access::existing);
  Outcome outcome = search_all(connection.database(), request);
  if (!outcome.rows.empty() || outcome.faults.empty()) {
    TablePrinter table({"probe", "rank", "subject", "image_id", "score", "decision"},
                       request.format);
    for (Row& row : outcome.rows) table.add(std::move(row));
    table.finish();
  }
  if (!outcome.faults.empty()) throw Error("{}", fmt::join(outcome.faults, "\nsqlite-face: "));
  if (!outcome.all_match) throw NoMatch();
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  app.add_option("GALLERY", request->gallery, "The gallery's name")->required();
  app.add_option("PROBE", request->probes, "Photo files, or stored images' names or ids")
      ->required();
  app.add_option("-k", request->k, "How many subjects to list for each (default: 5)");
  add_decision_options(app, request->decision);
  add_format_options(app, request->format);
  app.footer(
      "--fmr is per search, and so allows for the gallery's size.\n"
      "Exit status: 0 if every probe matches someone, 1 if not, 2 error.");
  app.callback([request] { run(*request); });
}

const Command command("search", "Find the best matches for a face in a gallery", define);

}  // namespace
}  // namespace face::cli::search_command
