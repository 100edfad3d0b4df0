// sqlite-face init: gets the default networks, and stores them in a database.
#include "cli/command.h"
#include "cli/fetch.h"
#include "store/models/defaults.h"

namespace face::cli::init_command {
namespace {

struct Request {
  std::optional<std::string> database;
  bool replace = false;
};

void run(const Request& request) {
  Connection connection({request.database.value_or(":memory:")}, Access::create);
  Job job = connection.session().job();
  for (const std::string_view name : {vision::default_detector, vision::default_recogniser}) {
    fetch(vision::published_network(name), job);
  }
  fmt::print("The default networks are in {}.\n", printable(vision::models_folder().string()));
  if (!request.database) return;
  store::store_defaults(connection.database(), request.replace);
  fmt::print("{} has them, as the model {}.\n", printable(*request.database),
             quote(store::default_model_name));
  const std::optional<std::string> in_use = store::default_model_in(connection.database());
  if (in_use && in_use != store::default_model_name) {
    fmt::print("{} is still the one that is used unless you pass --model.\n", quote(*in_use));
  }
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  app.add_option("DB", request->database, "A database to store them in, which may be new");
  app.add_flag("--replace", request->replace, "Overwrite another model that is named default");
  app.callback([request] { run(*request); });
}

const Command command("init", "Fetch the default networks, so that nothing needs training", define);

}  // namespace
}  // namespace face::cli::init_command
