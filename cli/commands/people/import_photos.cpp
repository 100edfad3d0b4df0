// sqlite-face import photos: every face of every photo in a folder, without names.
#include "cli/command.h"
#include "loader/collection/photo_folder.h"

namespace face::cli::import_photos_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::filesystem::path folder;
  store::Collecting collecting;
};

void run(const Request& request) {
  const loader::PhotoFolder folder(request.folder);
  Connection connection(request.database, Access::create);
  const loader::CollectionSummary summary =
      import_photos(connection.session(), folder, request.collecting);
  print_notes(stderr, summary.faults, "Skipped ");
  if (summary.faults.size() == folder.photos.size()) throw Error("no photo could be read");

  fmt::print(
      "Faces added: {}. Photos searched: {}, of which without a face: {}. Seen before: {}.\n",
      summary.faces, summary.searched, summary.without_face, summary.known);
  if (summary.too_small != 0) {
    fmt::print("Faces left out as smaller than {} pixels (--min-size): {}.\n",
               request.collecting.min_size, summary.too_small);
  }
  loader::Notes unsearched;
  loader::note(unsearched, "Not searched, since someone was erased from them", summary.forgotten);
  print_notes(stdout, unsearched);
  print_notes(stdout, folder.notes, "Note: ");
  if (!connection.database().exists("SELECT 1 FROM main.face_models WHERE kind = 'detector'")) {
    fmt::print("Only near-frontal faces were sought. For all, run `sqlite-face init {}` first.\n",
               request.database.path);
  }
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.add_option("FOLDER", request.folder, "Photos, at any depth")->required();
  app.add_option("--min-size", request.collecting.min_size,
                 fmt::format("Leave out faces smaller than this, in pixels (default: {})",
                             store::default_min_size))
      ->check(CLI::Range(0, store::largest_min_size).description(""));
  app.add_flag("--again", request.collecting.again,
               "Also search the photos that were searched before");
}

const Command command("import photos", "Import every face of every photo in a folder", define);

}  // namespace
}  // namespace face::cli::import_photos_command
