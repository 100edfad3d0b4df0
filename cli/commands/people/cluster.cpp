// sqlite-face cluster, duplicates: who is who, by likeness.
#include "cli/commands/people/likening.h"
#include "store/people/likeness.h"
#include "store/people/sorting.h"

namespace face::cli::cluster_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::optional<std::string> gallery;
  store::Likening likening;
  Format format = Format::aligned;
};

void define_cluster(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  add_likening_options(
      app, request->likening,
      fmt::format("The mean likeness from which faces are one person (default: {})",
                  store::default_link_threshold));
  add_format_options(app, request->format);
  app.callback([request] {
    Connection connection(request->database, Access::existing);
    const store::Assigned assigned = assign_faces(connection.session(), request->likening);
    if (request->format == Format::aligned) {
      fmt::print("Faces that joined known people: {}. New people: {}, with {} faces.\n",
                 assigned.joined, assigned.new_people, assigned.grouped);
      if (assigned.without_face != 0)
        fmt::print("Images left alone, as without a face: {}.\n", assigned.without_face);
      return;
    }
    TablePrinter table({"joined", "grouped", "new_people", "without_face"}, request->format);
    table.add({assigned.joined, assigned.grouped, assigned.new_people, assigned.without_face});
    table.finish();
  });
}

void define_duplicates(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  add_database_options(app, request->database);
  app.add_option("GALLERY", request->gallery, "Only this gallery's images");
  add_likening_options(app, request->likening,
                       "The lowest mean likeness to list (default: by the number of people)");
  add_format_options(app, request->format);
  app.callback([request] {
    Connection connection(request->database, Access::existing);
    store::Snapshot snapshot(connection.session());
    const auto pairs = find_duplicates(snapshot, request->gallery, request->likening);
    TablePrinter table({"subject", "other", "score"}, request->format);
    for (const store::Duplicate& pair : pairs)
      table.add({pair.subject, pair.other, Rounded{pair.score, 3}});
    table.finish();
  });
}

const Command cluster("cluster", "Give the faces without a subject to people", define_cluster);
const Command duplicates("duplicates", "List subjects who seem to be one person",
                         define_duplicates);

}  // namespace
}  // namespace face::cli::cluster_command
