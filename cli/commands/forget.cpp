// sqlite-face forget: face_forget, and then what only a program can do: remove the deleted bytes.
#include "store/images/forget.h"

#include "cli/command.h"

namespace face::cli::forget_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::vector<std::string> subjects;
  std::optional<std::string> models;
  bool only_finish = false;
  Format format = Format::aligned;
};

std::vector<store::Forgotten> forget_all(store::Session& session, const Request& request) {
  const auto models = store::trained_models_option(request.models);
  store::Transaction transaction(session.database);
  std::vector<store::Forgotten> all = forget(session, request.subjects, models);
  if (request.only_finish) forget_deleted(session, models);
  transaction.commit();
  return all;
}

void run(const Request& request) {
  if (request.subjects.empty() && !request.only_finish) throw Error("name a subject to forget");
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  database.run("PRAGMA secure_delete = ON");
  std::vector<store::Forgotten> all;
  try {
    all = forget_all(connection.session(), request);
  } catch (const store::UnknownSubject&) {
    remove_deleted_bytes(database);  // an earlier run may have been killed after deleting the name
    throw;
  } catch (const Error&) {
    if (request.only_finish) remove_deleted_bytes(database);
    throw;
  }
  remove_deleted_bytes(database);

  TablePrinter table({"subject", "images", "scores", "models", "blanked"}, request.format);
  for (size_t i = 0; i < all.size(); ++i) {
    table.add({request.subjects[i], all[i].images, all[i].scores, std::ssize(all[i].models),
               all[i].blanked});
    if (all[i].namesakes.empty()) continue;
    fmt::print(stderr,
               "Left alone: {}, trained elsewhere on other photos of someone named {}. If that is "
               "the same "
               "person, run this again with --models drop.\n",
               quote(all[i].namesakes), quote(request.subjects[i]));
  }
  if (!all.empty()) table.finish();
  if (request.models == "keep")
    fmt::print(stderr, "Models that were kept still hold these faces and names.\n");
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.add_option("SUBJECT", request.subjects, "Names in face_subjects");
  app.add_option("--models", request.models, "What to do with models that were trained on them")
      ->check(CLI::IsMember({"retrain", "drop", "keep"}));
  app.add_flag("--finish", request.only_finish,
               "Name nobody: finish erasing what was deleted in SQL");
  add_format_options(app, request.format);
}

const Command command("forget", "Erase a person from the database and its side files", define);

}  // namespace
}  // namespace face::cli::forget_command
