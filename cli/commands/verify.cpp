// sqlite-face verify: are two faces the same person?
#include <utility>

#include "cli/decision.h"
#include "store/models/defaults.h"

namespace face::cli::verify_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string gallery;
  std::string probe;
  DecisionOptions decision;
  Format format = Format::aligned;
};

void run(const Request& given) {
  Request request = given;
  const bool has_database = !request.probe.empty();
  if (!has_database) {
    request.probe =
        std::exchange(request.gallery, std::exchange(request.database.path, ":memory:"));
  }
  Connection connection(request.database, has_database ? Access::existing : Access::create);
  store::Database& database = connection.database();
  if (!has_database) store::store_defaults(database, false);
  const NamedFace probe(database, request.probe);
  Verdicts verdicts({"outcome", "score", "threshold", "reason"}, request.format);
  if (request.decision.subject) {
    store::Statement rows = identify(database, "outcome, score, threshold, reason", request.gallery,
                                     probe, request.decision);
    verdicts.add(rows);
  } else {
    const NamedFace reference(database, request.gallery);
    store::Statement row = database.prepare("SELECT * FROM face_decide(?, ?, ?)");
    reference.bind_to(row);
    probe.bind_to(row);
    verdicts.add(row.bind_more(request.decision.json()));
  }
  verdicts.finish();
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.add_option("GALLERY", request.gallery, "A photo file, or a stored image's name or id")
      ->required();
  app.add_option("PROBE", request.probe, "Likewise");
  app.add_option("--subject", request.decision.subject,
                 "Whom the probe is claimed to show; GALLERY then names a gallery");
  add_decision_options(app, request.decision);
  add_format_options(app, request.format);
  app.footer(
      "With two photo files and no DB, it uses the default networks that `init` fetched.\n"
      "Exit status: 0 match, 1 no match, 2 undecided or error.");
}

const Command command("verify", "Say whether two faces are the same person", define);

}  // namespace
}  // namespace face::cli::verify_command
