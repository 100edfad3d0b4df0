// sqlite-face train: stores a model made by face_train.
#include "cli/command.h"
#include "store/models/models.h"

namespace face::cli::train_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string method;
  std::optional<std::string> name;
  std::optional<std::string> protocol;
  std::optional<std::string> fold;
  std::string condition = "1";
  std::string options = "{}";
  store::Storing storing;
  Format format = Format::aligned;
};

struct Target {
  std::string name;
  std::optional<std::string> fold;
};

std::vector<Target> targets(store::Database& database, const Request& request) {
  const std::string name = request.name.value_or(request.method);
  if (!request.protocol) return {{name}};
  const std::vector<std::string> folds = database.strings(
      "SELECT DISTINCT fold FROM main.face_protocol_images"
      " WHERE protocol = ?1 AND role = 'world' AND fold = coalesce(?2, fold) ORDER BY fold",
      request.protocol, request.fold);
  if (folds.empty()) {
    throw Error("there is no world set in {}protocol {}",
                request.fold ? fmt::format("fold {} of ", quote(*request.fold)) : "",
                quote(*request.protocol));
  }
  if (folds.size() > 1 && request.storing.make_default) {
    throw Error("--default needs one model; choose a --fold from {}", quote(folds));
  }
  std::vector<Target> models;
  models.reserve(folds.size());
  for (const std::string& fold : folds) {
    models.push_back({folds.size() == 1 ? name : fmt::format("{}/{}", name, fold), fold});
  }
  return models;
}

// Trained before the write lock is taken, so that other processes can go on enrolling.
Bytes train(store::Database& database, const Request& request, const Target& target) {
  store::Statement row = database.query(
      fmt::format("SELECT face_train(?1, id, ?2) FROM main.face_images WHERE ({}\n)"
                  " AND (?3 IS NULL OR id IN (SELECT image_id FROM main.face_protocol_images"
                  " WHERE protocol = ?3 AND fold = ?4 AND role = 'world'))",
                  request.condition),
      request.method, request.options, request.protocol, target.fold);
  row.step();
  const ByteView blob = row.blob(0);
  return {blob.begin(), blob.end()};
}

void run(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  const std::vector<Target> models = targets(database, request);
  for (const Target& target : models) {
    if (!request.storing.replace &&
        database.exists("SELECT 1 FROM main.face_models WHERE name = ?1", target.name)) {
      throw Error("a model is already named {}; use --replace or --name", quote(target.name));
    }
  }
  std::vector<Bytes> blobs;
  blobs.reserve(models.size());
  for (const Target& target : models) blobs.push_back(train(database, request, target));
  store::Transaction transaction(database);
  for (size_t i = 0; i < models.size(); ++i) {
    store_model(database, models[i].name, blobs[i], request.storing);
  }
  transaction.commit();

  TablePrinter table({"name", "subjects", "held_out_eer_percent", "options"}, request.format);
  for (const Target& target : models) {
    store::Statement row = database.query(
        "SELECT json_array_length(subjects), 100 * eer(scores), options FROM main.face_models"
        " WHERE name = ?1",
        target.name);
    row.step();
    table.add({target.name, row.integer(0), row.is_null(1) ? Cell() : Rounded{row.real(1), 2},
               row.string(2)});
  }
  table.finish();
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.add_option("METHOD", request.method, "Such as patch_whole or dense")->required();
  app.add_option("--name", request.name, "The model's name (default: METHOD)");
  CLI::Option* protocol = app.add_option(
      "--protocol", request.protocol,
      "Train on its world sets, one model per fold, named NAME/FOLD (default: on all images)");
  app.add_option("--fold", request.fold, "Only this fold")->needs(protocol);
  app.add_option("--where", request.condition, "An SQL condition on face_images");
  app.add_option("--options", request.options, "Training options, as a JSON object");
  app.add_flag("--default", request.storing.make_default, "Use this model where none is named");
  app.add_flag("--replace", request.storing.replace, "Replace a model of the same name");
  add_format_options(app, request.format);
}

const Command command("train", "Train a model and store it", define);

}  // namespace
}  // namespace face::cli::train_command
