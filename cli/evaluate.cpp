// sqlite-face evaluate: trains each fold of a protocol, stores the scores and prints error rates.
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/runs.h"
#include "store/training.h"

namespace face::cli {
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

bool is_one_of(std::string_view name, const std::vector<std::string_view>& names) {
  return std::ranges::find(names, name) != names.end();
}

// --options serves every method named. An object under a method's name is for that method alone,
// and where there is a fusion, each of it and its members gets only what concerns it.
Json options_for(const Request& request, const std::string& method) {
  const bool has_fusion =
      request.methods.size() > 1 && std::ranges::count(request.methods, "fusion") != 0;
  const Json given = Json::parse(Options::parse(request.options).dump());
  Json own = Json::object();
  for (const auto& [name, value] : given.items()) {
    if (std::ranges::count(request.methods, name) != 0) continue;
    const bool is_for_fusion = is_one_of(name, {"rule", "weights", "members"});
    const bool is_for_all = !has_fusion || is_one_of(name, {"tune", "calibrate", "seed", "pairs"});
    if (is_for_all || is_for_fusion == (method == "fusion")) own[name] = value;
  }
  if (given.contains(method)) own.update(Json::parse(Options(given[method]).dump()));
  return own;
}

Json fusion_members(const Request& request) {
  Json members = Json::array();
  for (const std::string& method : request.methods) {
    if (method == "fusion") continue;
    members.push_back({{"method", method}, {"options", options_for(request, method)}});
  }
  if (members.size() < 2) throw Error("fusion needs two or more other methods named with it");
  return members;
}

// Checks every method and its options now, and not after the ones before it have run.
std::vector<Run> plan_runs(store::Session& session, const Request& request) {
  if (request.model && request.methods.empty()) {
    return {{request.run.value_or(request.protocol + "/" + *request.model), request.protocol, "",
             request.options, request.model}};
  }
  if (request.methods.empty()) throw Error("name a method, such as patch_whole, or a --model");
  if (request.model && request.methods.size() > 1) throw Error("--model takes one method at most");

  std::vector<Run> runs;
  for (const std::string& method : request.methods) {
    Json options = options_for(request, method);
    if (method != "fusion") {
      methods::check_request(store::training_request(session, method, Options(options)));
    } else if (!request.model && !options.contains("members")) {
      options["members"] = fusion_members(request);
    }
    const bool is_named_whole = request.run && request.methods.size() == 1;
    runs.push_back(
        {is_named_whole ? *request.run : request.run.value_or(request.protocol) + "/" + method,
         request.protocol, method, options.dump(), request.model});
  }
  return runs;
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
  app.callback([request] {
    Connection connection(request->database, Access::existing);
    const std::vector<Run> runs = plan_runs(connection.session(), *request);
    for (const Run& run : runs) store_run(connection.database(), run);
    print_runs(connection.database(), runs, request->format);
  });
}

const Command command("evaluate", "Train on a protocol, store its scores and print error rates",
                      define);

}  // namespace
}  // namespace face::cli
