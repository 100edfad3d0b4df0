#include "store/people/gallery_copy.h"

#include <set>

#include "store/db/schema.h"
#include "store/gallery/gallery.h"
#include "store/images/intake.h"
#include "store/people/subjects.h"

namespace face::store {
namespace {

void bind_column(Statement& to, const Statement& row, int column) {
  switch (row.type(column)) {
    case Type::integer:
      to.bind_more(row.integer(column));
      break;
    case Type::real:
      to.bind_more(row.real(column));
      break;
    case Type::text:
      to.bind_more(row.text(column));
      break;
    case Type::blob:
      to.bind_more(row.blob(column));
      break;
    case Type::null:
      to.bind_more(std::nullopt);
      break;
  }
}

class GalleryCopier {
 public:
  GalleryCopier(Database& from, Database& to) : from_(from), to_(to) {}

  // Nothing if it is not there yet.
  std::optional<int64_t> find(const Image& image) const {
    const auto ids = to_.integers("SELECT id FROM main.face_images WHERE name = ?1", image.name);
    if (ids.empty()) return std::nullopt;
    const Image stored = read_image(to_, ids.front());
    if (stored.fingerprint != image.fingerprint || stored.subject != image.subject) {
      throw Error("image {} is already stored with {}; rename or delete it", quote(image.name),
                  stored.subject != image.subject ? "another subject" : "other content");
    }
    return stored.id;
  }

  int64_t add(const Image& image) {
    copy_subject(image);
    copy_pose(image.id);
    copy(
        "SELECT name, subject, width, height, attributes, fingerprint FROM main.face_images"
        " WHERE id = ?1",
        image.id,
        "INSERT INTO main.face_images (name, subject, width, height, attributes, fingerprint)"
        " VALUES (?, ?, ?, ?, ?, ?)");
    const int64_t id = to_.last_rowid();
    if (image.has_photo) {
      const int64_t file = store_file(to_, image.fingerprint, read_photo(from_, image.id));
      copy("SELECT x, y, width, height FROM main.face_regions WHERE image_id = ?1", image.id,
           "INSERT INTO main.face_regions (image_id, file_id, x, y, width, height)"
           " VALUES (?, ?, ?, ?, ?, ?)",
           id, file);
    }
    copy("SELECT vector, source FROM main.face_vectors WHERE image_id = ?1", image.id,
         "INSERT INTO main.face_vectors (image_id, vector, source) VALUES (?, ?, ?)", id);
    copy("SELECT name, x, y, source FROM main.face_landmarks WHERE image_id = ?1", image.id,
         "INSERT INTO main.face_landmarks (image_id, name, x, y, source) VALUES (?, ?, ?, ?, ?)",
         id);
    // After the landmarks, whose triggers drop any estimate.
    copy(
        "SELECT pose, pose_source, estimated_yaw, estimated_pitch FROM main.face_images"
        " WHERE id = ?1",
        image.id,
        "UPDATE main.face_images SET (pose, pose_source, estimated_yaw, estimated_pitch)"
        " = (?2, ?3, ?4, ?5) WHERE id = ?1",
        id);
    return id;
  }

  void vouch_for(const std::string& subject) { vouched_.insert(subject); }

 private:
  // Runs `write` for each row of `read`, with `first` and then the row's columns.
  template <typename... Values>
  void copy(std::string_view read, int64_t id, std::string_view write, const Values&... first) {
    for (Statement rows = from_.query(read, id); rows.step();) {
      Statement statement = to_.query(write, first...);
      for (int column = 0; column < rows.columns(); ++column) bind_column(statement, rows, column);
      statement.run();
    }
  }

  // Each database numbers its own provisional subjects.
  void copy_subject(const Image& image) {
    if (vouched_.insert(image.subject).second && is_provisional(image.subject) &&
        to_.exists("SELECT 1 FROM main.face_subjects WHERE name = ?1", image.subject)) {
      throw Error("both databases have a subject {}, who may be two people; rename one",
                  quote(image.subject));
    }
    copy(
        "SELECT own.name, own.attributes FROM main.face_subjects AS own"
        " JOIN main.face_images ON subject = own.name WHERE id = ?1",
        image.id,
        "INSERT INTO main.face_subjects (name, attributes) VALUES (?, ?) ON CONFLICT DO UPDATE"
        " SET attributes = excluded.attributes WHERE attributes = '{}'");
  }

  void copy_pose(int64_t id) {
    constexpr std::string_view read =
        "SELECT own.name, yaw, pitch FROM main.face_poses AS own"
        " JOIN main.face_images ON pose = own.name WHERE id = ?1";
    copy(read, id,
         "INSERT INTO main.face_poses (name, yaw, pitch) VALUES (?, ?, ?) ON CONFLICT DO NOTHING");
    Statement pose = from_.query(read, id);
    if (pose.step() && !pose.is_null(1) &&
        to_.exists("SELECT 1 FROM main.face_poses WHERE name = ?1 AND (yaw, pitch) <> (?2, ?3)",
                   pose.text(0), pose.real(1), pose.real(2))) {
      throw Error("pose {} has other angles in each database; rename one", quote(pose.text(0)));
    }
  }

  Database& from_;
  Database& to_;
  std::set<std::string> vouched_;  // names that mean the same person in both
};

}  // namespace

Copied copy_gallery(Session& from, Session& to, const std::string& gallery) {
  const Snapshot snapshot(from);
  require_gallery(from.database, gallery);
  const std::vector<int64_t> ids = from.database.integers(
      "SELECT image_id FROM main.face_enrolments WHERE gallery = ?1 ORDER BY image_id", gallery);
  if (ids.empty()) throw Error("gallery {} is empty", quote(gallery));
  Copied copied{std::ssize(ids)};
  GalleryCopier copier(from.database, to.database);
  Job job = to.job();
  write(to.database, [&] {
    for (const int64_t id : ids) {
      job.check();
      const Image image = read_image(from.database, id);
      const std::optional<int64_t> stored = copier.find(image);
      if (stored) copier.vouch_for(image.subject);
      copied.added += stored ? 0 : 1;
      enrol(to.database, gallery, stored ? *stored : copier.add(image));
    }
  });
  return copied;
}

}  // namespace face::store
