#include "store/images.h"

#include <algorithm>
#include <cmath>

#include "store/cache.h"
#include "store/poses.h"
#include "vision/chip.h"
#include "vision/head.h"

namespace face::store {
namespace {

constexpr size_t batch_bytes = 64 << 20;
constexpr size_t batch_images = 128;

std::optional<vision::Angles> angles_at(const Statement& row, int column) {
  if (row.is_null(column)) return std::nullopt;
  return vision::Angles{row.real(column), row.real(column + 1)};
}

uint64_t signature_of(const ImageRecord& image) {
  uint64_t hash = image.pose_is_given ? 1 : 0;
  const auto add_text = [&](std::string_view text) { hash = hash64(bytes_of(text), hash); };
  const auto add_pair = [&](double first, double second) {
    const double pair[] = {first, second};
    add_text({reinterpret_cast<const char*>(pair), sizeof pair});
  };
  add_text(image.subject);
  add_text(image.fingerprint);
  add_text(image.face.pose.name);
  for (const auto& angles : {image.face.pose.angles, image.estimated_angles}) {
    angles ? add_pair(angles->yaw, angles->pitch) : add_text("none");
  }
  for (const auto& [name, point] : image.face.landmarks) {
    add_text(name);
    add_pair(point.x, point.y);
  }
  return hash64(bytes_of(image.face.vector), hash);
}

void read_landmarks(Database& database, ImageRecord& image) {
  for (Statement rows = database.query(
           "SELECT name, x, y FROM main.face_landmarks WHERE image_id = ?1", image.id);
       rows.step();) {
    if (std::ranges::count(vision::standard_landmarks, rows.text(0)) != 0) {
      image.face.landmarks[rows.string(0)] = {rows.real(1), rows.real(2)};
    }
  }
  // Landmarks may have been inserted, or the pose removed, since the photo was added.
  if (!image.estimated_angles && !image.face.pose.angles) {
    if (const auto head = vision::estimate_pose(image.face.landmarks)) {
      image.estimated_angles = head->angles;
    }
  }
  if (image.face.pose.name.empty() && image.estimated_angles) {
    image.face.pose = pose_near(database, *image.estimated_angles);
  }
}

std::shared_ptr<const vision::Face> cut_face(const ImageRecord& image, ByteView photo,
                                             bool with_colour) {
  auto face = std::make_shared<vision::Face>(image.face);
  try {
    if (!photo.empty()) face->chip = vision::cut_chip(photo, face->landmarks, with_colour);
  } catch (const Error& error) {
    throw Error("image {}: {}", image.id, error.what());
  }
  return face;
}

}  // namespace

ImageRecord read_image(Database& database, int64_t id) {
  Statement row = database.query(
      "SELECT subject, fingerprint, width IS NOT NULL, pose, yaw, pitch, estimated_yaw,"
      "       estimated_pitch, pose IS NOT NULL AND pose_source IS NOT 'estimated', vector"
      " FROM main.face_images AS image"
      " LEFT JOIN main.face_poses ON face_poses.name = image.pose"
      " LEFT JOIN main.face_vectors ON image_id = id WHERE id = ?1",
      id);
  if (!row.step()) throw Error("no image has the id {}; expected an id from face_images", id);
  ImageRecord image{
      .id = id,
      .subject = row.string(0),
      .fingerprint = row.string(1),
      .face = {.pose = {row.string(3), angles_at(row, 4)}, .vector = values_in<float>(row.blob(9))},
      .has_photo = row.integer(2) != 0,
      .pose_is_given = row.integer(8) != 0,
      .estimated_angles = angles_at(row, 6)};
  if (image.has_photo) read_landmarks(database, image);
  image.signature = signature_of(image);
  return image;
}

size_t bytes_held(const vision::Face& face) {
  constexpr size_t overhead = 800;
  return overhead + bytes_of(face.vector).size() +
         (face.chip ? face.chip->grey.data.size() + face.chip->colour.data.size() : 0);
}

Bytes read_photo(Database& database, int64_t id) {
  Statement row = database.query("SELECT photo FROM main.face_photos WHERE image_id = ?1", id);
  const ByteView photo = row.step() ? row.blob(0) : ByteView();
  return {photo.begin(), photo.end()};
}

void for_each_face(Session& session, std::span<const ImageRecord* const> images, bool with_colour,
                   const FaceUser& use) {
  struct Item {
    std::shared_ptr<const vision::Face> face;
    Bytes photo;
  };
  auto& cache = session.cache->faces;
  Job job = session.job();
  for (size_t first = 0; first < images.size();) {
    std::vector<Item> batch;
    for (size_t bytes = 0; first + batch.size() < images.size() && bytes < batch_bytes &&
                           batch.size() < batch_images * job.threads();) {
      const ImageRecord& image = *images[first + batch.size()];
      const Cache::CachedFace* cached = cache.find(image.id);
      Item& item = batch.emplace_back();
      if (cached && cached->signature == image.signature && (cached->has_colour || !with_colour)) {
        item.face = cached->face;
      } else if (!image.face.landmarks.empty()) {
        item.photo = read_photo(session.database, image.id);
        bytes += item.photo.size();
      }
    }
    job.for_each(batch.size(), [&](size_t i) {
      if (!batch[i].face) batch[i].face = cut_face(*images[first + i], batch[i].photo, with_colour);
      use(first + i, batch[i].face);
    });
    for (const Item& item : batch) {
      const ImageRecord& image = *images[first++];
      if (item.photo.empty()) continue;
      cache.put(image.id, {image.signature, with_colour, item.face}, bytes_held(*item.face));
    }
    cache.trim(Cache::budget(session.settings, Cache::faces_share));
    if (session.progress) session.progress("reading faces", first, images.size());
  }
}

std::optional<size_t> stored_vector_length(Database& database) {
  Statement row = database.query("SELECT length(vector) FROM main.face_vectors LIMIT 1");
  if (!row.step()) return std::nullopt;
  return row.integer(0) / sizeof(float);
}

std::vector<float> vector_in(ByteView blob) {
  if (blob.size() % sizeof(float) != 0 || blob.size() > max_vector_length * sizeof(float)) {
    throw Error("the vector is a blob of {} bytes; expected 1 to {} float32 numbers", blob.size(),
                max_vector_length);
  }
  return values_in<float>(blob);
}

void check_vector(std::span<const float> vector) {
  if (vector.empty() || vector.size() > max_vector_length) {
    throw Error("the vector has {} numbers; expected 1 to {}", vector.size(), max_vector_length);
  }
  const auto fault = std::ranges::find_if(vector, [](float x) { return !std::isfinite(x); });
  if (fault != vector.end()) {
    throw Error("number {} of the vector is {}; expected a finite float32",
                fault - vector.begin() + 1, *fault);
  }
  if (std::ranges::all_of(vector, [](float x) { return x == 0; })) {
    throw Error("the vector is all zeros, and so has no direction");
  }
}

}  // namespace face::store
