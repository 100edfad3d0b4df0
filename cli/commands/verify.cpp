// sqlite-face verify: are two faces the same person?
#include <ranges>
#include <utility>

#include "cli/decision.h"
#include "cli/render/output.h"
#include "store/models/defaults.h"

namespace face::cli::verify_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string reference;  // with a claimed subject, the gallery's name
  std::string probe;
  DecisionOptions decision;
  Format format = Format::aligned;
};

std::vector<store::Decision> decisions_on(store::Session& session, const Request& request) {
  const NamedFace probe(session.database, request.probe);
  if (request.decision.subject) {
    const auto rows = identify(session, request.reference, {&probe, 1}, request.decision).front();
    return rows | std::views::transform(&store::Identification::decision) |
           std::ranges::to<std::vector>();
  }
  const NamedFace reference(session.database, request.reference);
  store::Snapshot snapshot(session);
  const auto model = choose_model(snapshot, "", request.decision.model);
  return {
      decide(snapshot, *model, reference.operand(), probe.operand(), request.decision.deciding())};
}

void run(const Request& given) {
  Request request = given;
  const bool has_database = !request.probe.empty();
  if (!has_database) {
    if (is_database(request.database.path))
      throw Error("{} is a database; name two faces after it", request.database.path);
    request.probe =
        std::exchange(request.reference, std::exchange(request.database.path, ":memory:"));
  }
  Connection connection(request.database, has_database ? Access::existing : Access::create);
  if (!has_database) store::store_defaults(connection.database(), false);
  Verdicts verdicts({"outcome", "score", "threshold", "reason"}, request.format);
  for (const store::Decision& decision : decisions_on(connection.session(), request)) {
    verdicts.add_row({if_known(outcome_name(decision)), if_known(decision.score),
                      if_known(decision.threshold), if_known(decision.reason)},
                     decision);
  }
  verdicts.end_probe();
  verdicts.finish();
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.get_option("DB")->description("The database file; leave it out to compare two photo files");
  app.add_option("REFERENCE", request.reference, "A photo file, or a stored image's name or id")
      ->required();
  app.add_option("PROBE", request.probe, "The face that is asked about, given likewise");
  app.add_option("--subject", request.decision.subject,
                 "Whom the probe is claimed to show; REFERENCE then names a gallery");
  add_decision_options(app, request.decision);
  add_format_options(app, request.format);
  app.footer(
      "With two photo files and no DB, it uses the default networks that `init` fetched.\n"
      "Exit status: 0 match, 1 no match, 2 undecided or error.");
}

const Command command("verify", "Say whether two faces are the same person", define);

}  // namespace
}  // namespace face::cli::verify_command
