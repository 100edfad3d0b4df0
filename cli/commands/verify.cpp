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

void run(Request request) {
  const bool has_database = !request.probe.empty();
  if (!has_database) {
    request.probe =
        std::exchange(request.gallery, std::exchange(request.database.path, ":memory:"));
  }
  Connection connection(request.database, has_database ? Access::existing : Access::create);
  store::Database& database = connection.database();
  if (!has_database) store::store_defaults(database, false);
  const NamedFace gallery(database, request.gallery);
  const NamedFace probe(database, request.probe);
  const double threshold = choose_threshold(database, request.decision, std::nullopt);

  store::Statement row =
      prepare_with_model(database, "SELECT face_verify(?, ?{})", request.decision.model);
  gallery.bind_to(row);
  probe.bind_to(row);
  bind_model(row, request.decision.model);
  row.step();
  if (row.is_null(0)) {
    throw Error("{} and {} cannot be compared: in one of them {}", quote(gallery.name()),
                quote(probe.name()), no_face_advice(database));
  }

  const bool matches = row.real(0) >= threshold;
  TablePrinter table({"decision", "score", "threshold"}, request.format);
  table.add({matches ? "match" : "no match", row.real(0), threshold});
  table.finish();
  if (!matches) throw NoMatch();
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  app.add_option("GALLERY", request->gallery, "A photo file, or a stored image's name or id")
      ->required();
  app.add_option("PROBE", request->probe, "Likewise");
  add_decision_options(app, request->decision);
  add_format_options(app, request->format);
  app.footer(
      "With two photo files and no DB, it uses the default networks that `init` fetched.\n"
      "Exit status: 0 match, 1 no match, 2 error.");
  app.callback([request] { run(*request); });
}

const Command command("verify", "Say whether two faces are the same person", define);

}  // namespace
}  // namespace face::cli::verify_command
