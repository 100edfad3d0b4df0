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

void assign(const Request& request) {
  Connection connection(request.database, Access::existing);
  const auto [joined, grouped, new_people, without_face] =
      assign_faces(connection.session(), request.likening);
  if (request.format != Format::aligned) {
    return print_counts({{"joined", joined},
                         {"grouped", grouped},
                         {"new_people", new_people},
                         {"without_face", without_face}},
                        request.format);
  }
  fmt::print("Faces that joined known people: {}. New people: {}, with {} faces.\n", joined,
             new_people, grouped);
  if (without_face != 0) fmt::print("Images left alone, as without a face: {}.\n", without_face);
}

void list_duplicates(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Snapshot snapshot(connection.session());
  const auto pairs = find_duplicates(snapshot, request.gallery, request.likening);
  TablePrinter table({"subject", "other", "score"}, request.format);
  for (const store::Duplicate& pair : pairs)
    table.add({pair.subject, pair.other, Rounded{pair.score, 3}});
  table.finish();
}

void define_cluster(CLI::App& app) {
  Request& request = start_command(app, assign);
  add_likening_options(
      app, request.likening,
      fmt::format("The mean likeness from which faces are one person (default: {})",
                  store::default_link_threshold));
  add_format_options(app, request.format);
}

void define_duplicates(CLI::App& app) {
  Request& request = start_command(app, list_duplicates);
  app.add_option("GALLERY", request.gallery, "Only this gallery's images");
  add_likening_options(app, request.likening,
                       "The lowest mean likeness to list (default: by the number of people)");
  add_format_options(app, request.format);
}

const Command cluster("cluster", "Give the faces without a subject to people", define_cluster);
const Command duplicates("duplicates", "List subjects who seem to be one person",
                         define_duplicates);

}  // namespace
}  // namespace face::cli::cluster_command
