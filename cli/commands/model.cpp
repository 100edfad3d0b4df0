// sqlite-face model: adds, fetches, lists and removes networks and trained models.

#include "cli/command.h"
#include "cli/fetch.h"
#include "model/header.h"
#include "store/models/models.h"
#include "support/files.h"

namespace face::cli::model_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string name;
  std::string file;
  std::optional<std::string> options;
  store::Storing storing;
  Format format = Format::aligned;
};

// A network is wrapped as a model; a file that `export` wrote is one already.
Bytes model_of(store::Database& database, const vision::NetworkFiles& files,
               const Request& request) {
  if (methods::model_format.tags(files.graph)) {
    if (request.options) throw Error("--options is for networks, and this is a trained model");
    return files.graph;
  }
  auto wrapped = database.query("SELECT face_network(?1, ?2, ?3)", ByteView(files.graph),
                                request.options, ByteView(files.weights));
  wrapped.step();
  const ByteView model = wrapped.blob(0);
  return {model.begin(), model.end()};
}

void store_file(store::Database& database, const vision::NetworkFiles& files,
                const Request& request) {
  store_model(database, request.name, model_of(database, files, request), request.storing);
  const std::string method =
      database.strings("SELECT method FROM face_models WHERE name = ?1", request.name).at(0);
  fmt::print("stored {} ({})\n", quote(request.name), printable(method));
}

void add_model(const Request& request) {
  vision::NetworkFiles files{read_file(request.file)};
  if (std::filesystem::path path = request.file; path.extension() == ".xml") {
    files.weights = read_file(path.replace_extension(".bin"));
  }
  Connection connection(request.database, Access::create);
  try {
    store_file(connection.database(), files, request);
  } catch (const Error& error) {
    throw Error("{}: {}", printable(request.file), error.what());
  }
}

std::vector<std::string> fetchable_names() {
  std::vector<std::string> names;
  for (const auto& network : vision::published_networks()) {
    if (!network.files.front().url.empty()) names.emplace_back(network.name);
  }
  return names;
}

void fetch_model(const Request& request) {
  Connection connection(request.database, Access::create);
  const vision::PublishedNetwork& network = vision::published_network(request.name);
  Job job = connection.session().job();
  fetch(network, job);
  store_file(connection.database(), vision::read_published(network), request);
}

void list_models(const Request& request) {
  Connection connection(request.database, Access::existing);
  auto models = connection.database().query(
      "SELECT name, method, is_default, json_array_length(subjects) AS subjects, "
      "length(model) AS bytes, options FROM face_models ORDER BY name");
  print_rows(models, request.format);
}

void remove_model(const Request& request) {
  Connection connection(request.database, Access::existing);
  if (!store::remove_model(connection.database(), request.name)) {
    throw Error("no model is named {}; `model list` shows the stored ones", quote(request.name));
  }
  fmt::print("removed {}\n", quote(request.name));
}

void add_storing_options(CLI::App& app, Request& request) {
  app.add_flag("--default", request.storing.make_default, "Use it wherever no model is named");
  app.add_flag("--replace", request.storing.replace, "Overwrite another model of this name");
}

void define_add(CLI::App& app) {
  Request& request = start_command(app, add_model);
  app.add_option("NAME", request.name, "The name to store it under")->required();
  app.add_option("FILE", request.file,
                 "An ONNX network, OpenVINO's .xml beside its .bin, or an exported model")
      ->required();
  app.add_option("--options", request.options, "A network's options, as JSON");
  add_storing_options(app, request);
}

void define_fetch(CLI::App& app) {
  Request& request = start_command(app, fetch_model);
  app.add_option("NAME", request.name, "The published network")
      ->required()
      ->check(CLI::IsMember(fetchable_names()));
  add_storing_options(app, request);
}

void define_list(CLI::App& app) { add_format_options(app, start_command(app, list_models).format); }

void define_remove(CLI::App& app) {
  app.add_option("NAME", start_command(app, remove_model).name, "The model's name")->required();
}

const Command add_command("model add", "Store a network or a model from a file", define_add);
const Command fetch_command("model fetch", "Download a published network and store it",
                            define_fetch);
const Command list_command("model list", "List the stored models", define_list);
const Command remove_command("model remove", "Delete a model and its templates", define_remove);

}  // namespace
}  // namespace face::cli::model_command
