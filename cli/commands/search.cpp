// sqlite-face search: who in a gallery is this?
#include <fmt/format.h>

#include "cli/decision.h"
#include "loader/collection/photo_folder.h"
#include "store/gallery/gallery.h"

namespace face::cli::search_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::string gallery;
  std::vector<std::string> probes;
  DecisionOptions decision{.k = 5};
  Format format = Format::aligned;
};

// Each folder gives way to its photos.
std::vector<std::string> listed_probes(const std::vector<std::string>& names) {
  std::vector<std::string> probes;
  for (const std::string& name : names) {
    if (!std::filesystem::is_directory(name)) {
      probes.push_back(name);
      continue;
    }
    const loader::PhotoFolder folder(name);
    for (const loader::File& file : folder.photos) probes.push_back(file.path);
    print_notes(stderr, folder.notes, "Note: ");
  }
  return probes;
}

// One probe's fault does not stop the others.
void run(const Request& request) {
  Connection connection(request.database, Access::existing);
  store::Database& database = connection.database();
  store::require_gallery(database, request.gallery);
  Verdicts verdicts(
      {"probe", "rank", "subject", "image_id", "score", "outcome", "threshold", "face", "reason"},
      request.format);
  // People need not read the same reason under every runner-up.
  const std::string columns = fmt::format(
      "rank, candidate, image_id, score, outcome, threshold, face, {}",
      request.format == Format::aligned ? "iif(rank > 1 AND outcome = 'no match', NULL, reason)"
                                        : "reason");
  const std::vector<std::string> probes = listed_probes(request.probes);
  for (size_t done = 0; const std::string& probe : probes) {
    try {
      const NamedFace face(database, probe);
      store::Statement rows = identify(database, columns, request.gallery, face, request.decision);
      verdicts.add(rows, {probe});
    } catch (const Error& error) {
      verdicts.add_fault(fmt::format("{}: {}", printable(probe), error.what()));
    }
    if (const auto& progress = connection.session().progress)
      progress("searching", ++done, probes.size());
  }
  verdicts.finish();
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  app.add_option("GALLERY", request.gallery, "The gallery's name")->required();
  app.add_option("PROBE", request.probes,
                 "Photo files, folders of them, or stored images' names or ids")
      ->required();
  app.add_option("-k", request.decision.k, "How many subjects to list for each face (default: 5)");
  add_decision_options(app, request.decision);
  add_format_options(app, request.format);
  app.footer(
      "--fmr is per search, and so allows for the gallery's size.\n"
      "Exit status: 0 if every probe matches someone, 1 if not, 2 undecided or error.");
}

const Command command("search", "Find the best matches for a face in a gallery", define);

}  // namespace
}  // namespace face::cli::search_command
