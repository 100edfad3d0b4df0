#include "store/people/photos.h"

#include <algorithm>
#include <map>

#include "store/images/images.h"
#include "store/people/seen.h"

namespace face::store {
namespace {

std::optional<vision::FaceBox> box_of(Database& database, int64_t id) {
  Statement row = database.query(
      "SELECT x, y, width, height FROM main.face_regions WHERE image_id = ?1 AND x NOT NULL", id);
  if (row.step()) return vision::FaceBox{row.real(0), row.real(1), row.real(2), row.real(3)};
  return vision::FaceBox::around(read_image(database, id).landmarks);
}

// Reads a few photos for each thread, works on them in parallel, and then finishes each in turn.
void for_each_file(Session& session, const std::vector<int64_t>& files, std::string_view stage,
                   const std::function<void(size_t, ByteView)>& work,
                   const std::function<void(size_t)>& finish) {
  Job job = session.job();
  const size_t lot = size_t{4} * job.threads();
  for (size_t first = 0; first < files.size(); first += lot) {
    std::vector<Bytes> photos(std::min(lot, files.size() - first));
    for (size_t i = 0; i < photos.size(); ++i) {
      Statement row = session.database.query("SELECT photo FROM main.face_files WHERE id = ?1",
                                             files[first + i]);
      if (row.step()) photos[i] = values_in<uint8_t>(row.blob(0));
    }
    job.for_each(photos.size(), [&](size_t i) { work(first + i, photos[i]); });
    for (size_t i = 0; finish && i < photos.size(); ++i) finish(first + i);
    if (session.progress) session.progress(stage, first + photos.size(), files.size());
  }
}

struct Blanking {
  std::vector<vision::FaceBox> erased;
  std::vector<vision::FaceBox> kept;
  bool stays = false;
  Bytes result;
};

// A face that is also stored as someone else's is theirs to keep.
Blanking plan_blanking(const std::vector<PlacedFace>& faces, const std::string& subject) {
  Blanking plan;
  for (const PlacedFace& face : faces) {
    if (face.subject == subject) continue;
    plan.stays = true;
    if (face.box) plan.kept.push_back(*face.box);
  }
  for (const PlacedFace& face : faces) {
    const auto is_here = [&](const vision::FaceBox& box) { return face.is_at(box); };
    if (face.subject == subject && face.box && std::ranges::none_of(plan.kept, is_here))
      plan.erased.push_back(*face.box);
  }
  return plan;
}

}  // namespace

std::vector<PlacedFace> faces_in_file(Database& database, int64_t file_id) {
  std::vector<PlacedFace> faces;
  for (Statement rows = database.query(
           "SELECT id, subject FROM main.face_regions JOIN main.face_images ON id = image_id"
           " WHERE file_id = ?1 ORDER BY id",
           file_id);
       rows.step();) {
    faces.push_back({rows.integer(0), rows.string(1), box_of(database, rows.integer(0))});
  }
  return faces;
}

std::optional<vision::Point> place_among_others(Database& database, int64_t id) {
  const bool has_others = database.exists(
      "SELECT 1 FROM main.face_regions AS own JOIN main.face_regions AS other USING (file_id)"
      " WHERE own.image_id = ?1 AND other.image_id <> ?1",
      id);
  const auto box = has_others ? box_of(database, id) : std::nullopt;
  return box ? std::optional(box->centre()) : std::nullopt;
}

int64_t blank_in_shared_photos(Session& session, const std::string& subject) {
  Database& database = session.database;
  std::vector<int64_t> files;
  std::vector<Blanking> plans;
  for (const int64_t file : database.integers(
           "SELECT DISTINCT file_id FROM main.face_images JOIN main.face_regions ON image_id = id"
           " WHERE subject = ?1",
           subject)) {
    Blanking plan = plan_blanking(faces_in_file(database, file), subject);
    const bool is_blanked = plan.stays && !plan.erased.empty();
    for (const std::string& content :
         database.strings("SELECT fingerprint FROM main.face_files WHERE id = ?1", file)) {
      if (is_blanked || search_of(database, content))
        note_search(database, content, forgotten_search);
    }
    if (!is_blanked) continue;
    files.push_back(file);
    plans.push_back(std::move(plan));
  }
  for_each_file(
      session, files, "blanking photos",
      [&](size_t i, ByteView photo) {
        plans[i].result = vision::blank_faces(photo, plans[i].erased, plans[i].kept);
      },
      [&](size_t i) {
        const Bytes photo = std::move(plans[i].result);
        database.run("UPDATE main.face_files SET photo = ?2 WHERE id = ?1", files[i],
                     ByteView(photo));
        // The others' crops may have reached into the face that is gone.
        database.run(
            "DELETE FROM main.face_measurements WHERE image_id IN"
            " (SELECT image_id FROM main.face_regions WHERE file_id = ?1)",
            files[i]);
        database.run(
            "INSERT INTO main.face_image_changed"
            " SELECT image_id FROM main.face_regions WHERE file_id = ?1",
            files[i]);
      });
  return std::ssize(files);
}

std::vector<Bytes> thumbnails_of(Session& session, std::span<const int64_t> ids, int side) {
  struct Wanted {
    std::vector<size_t> indexes;
    std::vector<std::optional<vision::FaceBox>> boxes;
  };
  std::map<int64_t, Wanted> by_file;
  std::vector<int64_t> files;
  for (size_t i = 0; i < ids.size(); ++i) {
    for (const int64_t file : session.database.integers(
             "SELECT file_id FROM main.face_regions WHERE image_id = ?1", ids[i])) {
      if (!by_file.contains(file)) files.push_back(file);
      by_file[file].indexes.push_back(i);
      by_file[file].boxes.push_back(box_of(session.database, ids[i]));
    }
  }
  std::vector<Bytes> pictures(ids.size());
  const auto draw = [&](size_t file, ByteView photo) {
    const Wanted& wanted = by_file.at(files[file]);
    std::vector<Bytes> drawn = vision::thumbnails(photo, wanted.boxes, side);
    for (size_t i = 0; i < drawn.size(); ++i) pictures[wanted.indexes[i]] = std::move(drawn[i]);
  };
  for_each_file(session, files, "drawing faces", draw, {});
  return pictures;
}

}  // namespace face::store
