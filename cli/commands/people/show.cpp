// sqlite-face show: the people and their faces, or a search's probes and hits, as one page.
#include "cli/commands/people/likening.h"
#include "cli/decision.h"
#include "cli/render/output.h"
#include "cli/render/people/page.h"
#include "store/people/album.h"
#include "store/people/photos.h"

namespace face::cli::show_command {
namespace {

struct Request {
  DatabaseOptions database;
  std::optional<std::filesystem::path> output;
  store::AlbumRequest album;
  std::vector<std::string> probes;
  int64_t k = 5;
};

Pictures pictures_of(store::Session& session, const std::vector<int64_t>& ids) {
  std::vector<Bytes> files = thumbnails_of(session, ids, picture_side);
  Pictures pictures;
  for (size_t i = 0; i < ids.size(); ++i) pictures[ids[i]] = std::move(files[i]);
  return pictures;
}

std::string show_people(store::Session& session, const Request& request) {
  store::Snapshot snapshot(session);
  const store::Album album = make_album(snapshot, request.album);
  std::vector<int64_t> ids;
  for (const store::AlbumPerson& person : album.people) {
    for (const store::AlbumFace& face : person.shown) ids.push_back(face.id);
  }
  return people_page(album, request.album.gallery, pictures_of(session, ids));
}

// Empty for a vector.
Bytes probe_picture(store::Session& session, const store::Operand& probe,
                    const std::optional<std::array<double, 4>>& place) {
  if (const auto* id = std::get_if<int64_t>(&probe))
    return thumbnails_of(session, {id, 1}, picture_side).front();
  if (!place) return {};
  const auto [x, y, width, height] = *place;
  const std::optional<vision::FaceBox> box({x, y, width, height});
  return vision::thumbnails(std::get<ByteView>(probe), {&box, 1}, picture_side).front();
}

// One for each face in the probe.
void add_searches(store::Session& session, const Request& request, const std::string& name,
                  std::vector<ShownSearch>& searches) {
  const NamedFace probe(session.database, name);
  const auto answers = identify(session, request.album.gallery.value_or(""), {&probe, 1},
                                {.model = request.album.likening.model, .k = request.k});
  for (const auto& [face, box, decision, rank, hit] : answers.front()) {
    if (rank.value_or(1) == 1) {
      searches.push_back({name, probe_picture(session, probe.operand(), box),
                          fmt::format("{}{}{}", outcome_name(decision),
                                      decision.reason.empty() ? "" : ": ", decision.reason)});
    }
    if (hit)
      searches.back().hits.push_back(
          {hit->subject, hit->image_id, hit->score, decision.outcome == store::Outcome::match});
  }
}

std::string show_search(store::Session& session, const Request& request) {
  std::vector<ShownSearch> searches;
  std::vector<int64_t> ids;
  for (const std::string& probe : request.probes) add_searches(session, request, probe, searches);
  for (const ShownSearch& search : searches) {
    for (const ShownHit& hit : search.hits) ids.push_back(hit.image_id);
  }
  return search_page(request.album.gallery.value_or(""), searches, pictures_of(session, ids));
}

void run(const Request& request) {
  Connection connection(request.database, Access::existing);
  Output output(request.output, {request.probes.begin(), request.probes.end()});
  fmt::print("{}",
             (request.probes.empty() ? show_people : show_search)(connection.session(), request));
  output.finish();
}

void define(CLI::App& app) {
  Request& request = start_command(app, run);
  store::AlbumRequest& album = request.album;
  app.add_option("-o,--output", request.output, "The HTML file to write")->required();
  CLI::Option* gallery = app.add_option("--gallery", album.gallery, "Only this gallery's images");
  CLI::Option* subject = app.add_option("--subject", album.subjects, "Only these people");
  app.add_option("--faces", album.most_faces,
                 fmt::format("The most to show of each person (default: {})", album.most_faces))
      ->check(CLI::Range(1, 1'000'000).description(""));
  CLI::Option* search = app.add_option("--search", request.probes,
                                       "Show these probes beside their hits in the gallery")
                            ->needs(gallery)
                            ->excludes(subject);
  app.add_option("-k", request.k, "How many subjects to show for each probe (default: 5)")
      ->needs(search);
  add_likening_options(app, album.likening, "The mean likeness below which a face is doubtful");
}

const Command command("show", "Write a page of the people and their faces", define);

}  // namespace
}  // namespace face::cli::show_command
