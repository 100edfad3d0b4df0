// sqlite-face evaluate: trains each fold of a protocol, stores the scores and prints error rates.

#include "cli/command.h"
#include "cli/render/runs.h"
#include "evaluation/fusion_fold.h"
#include "evaluation/runs.h"

namespace face::cli::evaluate_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string protocol;
  std::vector<std::string> methods;
  std::string options = "{}";
  std::optional<std::string> model;
  std::optional<std::string> run;
  Format format = Format::aligned;
};

// Checks every method and its options now, and not after the ones before it have run.
std::vector<store::Run> plan_runs(const Request& request) {
  if (request.model) {
    if (request.methods.size() > 1) throw Error("--model takes one method at most");
    const std::string method = request.methods.empty() ? "" : request.methods.front();
    const std::string name = request.protocol + "/" + (method.empty() ? *request.model : method);
    return {{request.run.value_or(name), request.protocol, method, request.options, request.model}};
  }
  if (request.methods.empty()) throw Error("name a method, such as patch_whole, or a --model");
  const auto options =
      evaluation::options_by_method(request.methods, Options::parse(request.options));
  std::vector<store::Run> runs;
  for (const std::string& method : request.methods) {
    const bool is_named_whole = request.run && request.methods.size() == 1;
    runs.push_back(
        {is_named_whole ? *request.run : request.run.value_or(request.protocol) + "/" + method,
         request.protocol, method, options[runs.size()].dump()});
  }
  return runs;
}

void run(const Request& request) {
  Connection connection(request.database, Access::existing);
  // Each row goes into several indexes, whose pages the default 2 MB cannot hold.
  connection.database().run("PRAGMA cache_size = -131072");
  std::vector<std::string> names;
  for (const store::Run& planned : plan_runs(request)) {
    evaluation::store_run(connection.session(), planned);
    names.push_back(planned.name);
  }
  print_runs(connection.session(), names, request.format);
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  app.add_option("PROTOCOL", request->protocol, "A name in face_protocols")->required();
  app.add_option("METHOD", request->methods, "Methods to run; fusion fuses the others named");
  app.add_option("--options", request->options, "Training options, as a JSON object");
  app.add_option("--model", request->model, "Score with this stored model instead of training");
  app.add_option("--run", request->run, "The run's name (default: PROTOCOL/METHOD)");
  add_format_options(app, request->format);
  app.callback([request] { run(*request); });
}

const Command command("evaluate", "Train on a protocol, store its scores and print error rates",
                      define);

}  // namespace
}  // namespace face::cli::evaluate_command
