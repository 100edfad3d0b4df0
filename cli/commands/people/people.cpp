// sqlite-face galleries, people, rename, merge, move: listing people and correcting who is who.
#include "cli/command.h"
#include "store/gallery/gallery.h"
#include "store/people/subjects.h"

namespace face::cli::people_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::optional<std::string> gallery;
  std::vector<std::string> subjects;
  std::string subject;
  std::string name;
  std::vector<int64_t> ids;
  std::optional<std::string> to;
  Format format = Format::aligned;
};

void list_galleries(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  store::Statement rows = database.query(
      "SELECT gallery, count(DISTINCT subject) AS people, count(*) AS images"
      " FROM main.face_enrolments JOIN main.face_images ON id = image_id GROUP BY gallery");
  print_rows(rows, request.format);
}

void list_people(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  if (request.gallery) require_gallery(database, *request.gallery);
  store::Statement rows = database.query(
      fmt::format("SELECT subject, count(*) AS images, (SELECT group_concat(DISTINCT gallery)"
                  "   FROM main.face_images AS own JOIN main.face_enrolments ON image_id = own.id"
                  "   WHERE own.subject IS image.subject) AS galleries"
                  " FROM main.face_images AS image WHERE ?1 IS NULL"
                  " OR id IN (SELECT image_id FROM main.face_enrolments WHERE gallery = ?1)"
                  " GROUP BY subject ORDER BY images DESC, {}",
                  store::by_subject),
      request.gallery);
  print_rows(rows, request.format);
}

void rename_person(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  rename_subject(database, request.subject, request.name);
  fmt::print("Renamed {} to {}.\n", quote(request.subject), quote(request.name));
}

void merge_people(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  const std::string& into = request.subjects.back();
  store::Transaction transaction(database);
  int64_t moved = 0;
  for (size_t i = 0; i + 1 < request.subjects.size(); ++i)
    moved += merge_subjects(database, request.subjects[i], into);
  transaction.commit();
  fmt::print("Images that went to {}: {}.\n", quote(into), moved);
}

void move_faces(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  store::Transaction transaction(database);
  std::optional<std::string> name = request.to;
  for (const int64_t id : request.ids) name = move_face(database, id, name);
  transaction.commit();
  fmt::print("Images that went to {}: {}.\n", quote(name.value_or("")), request.ids.size());
}

void define_galleries(CLI::App& app) {
  add_format_options(app, start_command(app, list_galleries).format);
}

void define_people(CLI::App& app) {
  Request& request = start_command(app, list_people);
  app.add_option("GALLERY", request.gallery, "Only this gallery's images");
  add_format_options(app, request.format);
}

void define_rename(CLI::App& app) {
  Request& request = start_command(app, rename_person);
  app.add_option("SUBJECT", request.subject, "The present name, such as unnamed-12")->required();
  app.add_option("NAME", request.name, "A name that nobody has")->required();
}

void define_merge(CLI::App& app) {
  app.add_option("SUBJECT", start_command(app, merge_people).subjects,
                 "Two or more subjects; the last one's name stays")
      ->required()
      ->expected(2, -1)
      ->allow_extra_args();
}

void define_move(CLI::App& app) {
  Request& request = start_command(app, move_faces);
  app.add_option("IMAGE_ID", request.ids, "The faces, as `show` numbers them")->required();
  app.add_option("--to", request.to, "Whose they are (default: a new, unnamed person's)");
}

const Command galleries("galleries", "List the galleries", define_galleries);
const Command people("people", "List the people, all or in a gallery", define_people);
const Command renaming("rename", "Give a subject another name", define_rename);
const Command merging("merge", "Make several subjects one", define_merge);
const Command moving("move", "Give faces to another person", define_move);

}  // namespace
}  // namespace face::cli::people_command
