// sqlite-face search: who in a gallery is this?
#include "store/gallery/search.h"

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

void add_rows(Verdicts& verdicts, const std::string& probe,
              const std::vector<store::Identification>& rows, Format format) {
  for (const auto& [face, box, decision, rank, hit] : rows) {
    // People need not read the same reason under every runner-up.
    const bool is_plain =
        format == Format::aligned && rank > 1 && decision.outcome == store::Outcome::no_match;
    verdicts.add_row({probe, if_known(rank), hit ? if_known(hit->subject) : Cell(),
                      hit ? Cell(hit->image_id) : Cell(), if_known(decision.score),
                      if_known(outcome_name(decision)), if_known(decision.threshold),
                      if_known(face), is_plain ? Cell() : if_known(decision.reason)},
                     decision);
  }
  verdicts.end_probe(probe);
}

// One probe's fault does not stop the others: a lot that fails is searched again, one by one.
void search_lot(store::Session& session, const Request& request,
                std::span<const std::string> probes, Verdicts& verdicts) {
  try {
    std::vector<NamedFace> faces;
    for (const std::string& probe : probes) faces.emplace_back(session.database, probe);
    const auto answers = identify(session, request.gallery, faces, request.decision);
    for (size_t i = 0; i < probes.size(); ++i)
      add_rows(verdicts, probes[i], answers[i], request.format);
  } catch (const Error& error) {
    if (probes.size() == 1)
      return verdicts.add_fault(fmt::format("{}: {}", printable(probes[0]), error.what()));
    for (const std::string& probe : probes) search_lot(session, request, {&probe, 1}, verdicts);
  }
}

void run(const Request& request) {
  constexpr size_t probes_per_thread = 8;
  Connection connection(request.database, Access::existing);
  store::Session& session = connection.session();
  store::require_gallery(session.database, request.gallery);
  const size_t lot = std::min(probes_per_thread * session.config.threads,
                              store::probes_per_search(request.decision.deciding().k));
  Verdicts verdicts(
      {"probe", "rank", "subject", "image_id", "score", "outcome", "threshold", "face", "reason"},
      request.format);
  const std::vector<std::string> probes = listed_probes(request.probes);
  for (size_t first = 0; first < probes.size(); first += lot) {
    const auto some = std::span(probes).subspan(first, std::min(lot, probes.size() - first));
    search_lot(session, request, some, verdicts);
    session.progress("searching", first + some.size(), probes.size());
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
