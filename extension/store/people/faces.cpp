#include "store/people/faces.h"

#include <algorithm>
#include <unordered_map>

#include "store/images/images.h"
#include "store/images/measurements.h"
#include "store/people/photos.h"
#include "store/scoring/embed.h"

namespace face::store {
namespace {

// A photo's file, for the images that are different faces in it. The same face stored twice is
// one person, so only its first image is given.
std::unordered_map<int64_t, int64_t> shared_photos(Database& database,
                                                   const std::vector<int64_t>& files) {
  std::unordered_map<int64_t, int64_t> file_of;
  for (const int64_t file : std::set(files.begin(), files.end())) {
    const std::vector<PlacedFace> faces = faces_in_file(database, file);
    for (auto face = faces.begin(); face != faces.end(); ++face) {
      const auto is_here = [&](const PlacedFace& other) { return other.is_at(*face->box); };
      if (face->box && std::none_of(faces.begin(), face, is_here)) file_of[face->id] = file;
    }
  }
  return file_of;
}

void measure_faces(Snapshot& snapshot, const Model& model, bool save, StoredFaces& stored) {
  constexpr size_t lot = 256;
  const size_t count = stored.ids.size();
  for (size_t first = 0; first < count; first += lot) {
    const auto ids = std::span(stored.ids).subspan(first, std::min(lot, count - first));
    for (auto& [vector, is_reference] : embed_images(snapshot, model, ids))
      stored.faces.push_back({std::move(vector), is_reference});
    if (save) save_measurements(snapshot);
    if (snapshot.session.progress)
      snapshot.session.progress("reading faces", first + ids.size(), count);
  }
}

}  // namespace

std::shared_ptr<const Model> embedding_model(Snapshot& snapshot, const Likening& likening) {
  if (!likening.model && !stored_vector_length(snapshot.database) &&
      !snapshot.database.exists("SELECT 1 FROM main.face_models WHERE method = 'embedding'")) {
    throw Error("no embedding model is stored; `sqlite-face init DB` stores the default one");
  }
  return choose_model(snapshot, "embedding", likening.model);
}

bool has_embedding_model(Snapshot& snapshot) {
  try {
    return embedding_model(snapshot, {}) != nullptr;
  } catch (const DatabaseError&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

StoredFaces read_faces(Snapshot& snapshot, const Model& model, std::vector<int64_t> ids,
                       bool save) {
  StoredFaces stored{.ids = std::move(ids)};
  measure_faces(snapshot, model, save, stored);
  std::unordered_map<std::string, size_t> numbers;
  std::vector<int64_t> files;
  for (size_t i = 0; i < stored.ids.size(); ++i) {
    Statement row = snapshot.database.query(
        "SELECT subject, (SELECT file_id FROM main.face_regions AS own JOIN main.face_regions AS"
        " other USING (file_id) WHERE own.image_id = ?1 AND other.image_id <> ?1),"
        " coalesce(estimated_yaw, (SELECT yaw FROM main.face_poses WHERE name = pose), 0)"
        " FROM main.face_images WHERE id = ?1",
        stored.ids[i]);
    row.step();
    stored.faces[i].yaw = row.real(2);
    if (!row.is_null(0)) {
      const auto [known, is_new] = numbers.emplace(row.text(0), numbers.size());
      if (is_new) stored.people.push_back(known->first);
      stored.faces[i].person = known->second;
    }
    if (!row.is_null(1)) files.push_back(row.integer(1));
  }
  const auto file_of = shared_photos(snapshot.database, files);
  for (size_t i = 0; i < stored.ids.size(); ++i) {
    if (const auto found = file_of.find(stored.ids[i]); found != file_of.end())
      stored.faces[i].photo = found->second;
  }
  return stored;
}

}  // namespace face::store
