#include "store/people/album.h"

#include <algorithm>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "store/gallery/gallery.h"
#include "store/people/likeness.h"
#include "store/people/subjects.h"
#include "support/options.h"

namespace face::store {
namespace {

// Where not all faces fit, the doubtful ones get up to half of the places.
void choose_faces(AlbumPerson& person, size_t most) {
  std::vector<AlbumFace>& faces = person.shown;
  std::ranges::stable_sort(faces, std::greater(), [](const AlbumFace& face) {
    return std::pair(face.doubt.empty(), face.score);
  });
  person.faces = faces.size();
  person.doubtful =
      std::ranges::count_if(faces, [](const AlbumFace& face) { return !face.doubt.empty(); });
  if (faces.size() <= most) return;
  const size_t last = std::min(person.doubtful, most / 2);
  faces.erase(faces.begin() + (most - last), faces.end() - last);
}

}  // namespace

Album make_album(Snapshot& snapshot, const AlbumRequest& request) {
  Database& database = snapshot.database;
  if (request.gallery) require_gallery(database, *request.gallery);
  for (const std::string& subject : request.subjects) require_subject(database, subject);
  Album album{.is_checked = request.likening.model || has_embedding_model(snapshot)};
  std::unordered_map<int64_t, Fit> fits;
  if (album.is_checked) {
    for (const Fit& fit : measure_fits(snapshot, request.gallery, request.likening))
      fits[fit.image_id] = fit;
  }
  for (Statement rows = database.query(
           fmt::format(
               "SELECT subject, id, name FROM main.face_images WHERE (?1 IS NULL OR id IN"
               " (SELECT image_id FROM main.face_enrolments WHERE gallery = ?1))"
               " AND (?2 = '[]' OR subject IN (SELECT value FROM json_each(?2))) ORDER BY {}, id",
               by_subject),
           request.gallery, dump_json(request.subjects));
       rows.step();) {
    if (album.people.empty() || album.people.back().subject != rows.text(0))
      album.people.push_back({rows.string(0)});
    const Fit& fit = fits[rows.integer(1)];
    album.people.back().shown.push_back({rows.integer(1), rows.string(2), fit.score, fit.doubt});
  }
  for (AlbumPerson& person : album.people) choose_faces(person, request.most_faces);
  std::ranges::stable_sort(album.people, std::greater(), &AlbumPerson::faces);
  return album;
}

}  // namespace face::store
