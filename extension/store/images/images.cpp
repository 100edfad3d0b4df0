#include "store/images/images.h"

#include <algorithm>
#include <cmath>

#include "store/db/snapshot.h"
#include "store/images/poses.h"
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

void read_landmarks(Database& database, Image& image) {
  for (Statement rows = database.query(
           "SELECT name, x, y FROM main.face_landmarks WHERE image_id = ?1", image.id);
       rows.step();) {
    if (std::ranges::contains(vision::standard_landmarks, rows.text(0))) {
      image.landmarks[rows.string(0)] = {rows.real(1), rows.real(2)};
    }
  }
  // Landmarks may have been inserted, or the pose removed, since the photo was added.
  if (!image.estimated_angles && !image.pose.angles) {
    if (const auto head = vision::estimate_pose(image.landmarks)) {
      image.estimated_angles = head->angles;
    }
  }
  if (image.pose.name.empty() && image.estimated_angles) {
    image.pose = pose_near(database, *image.estimated_angles);
  }
}

Chip cut_stored_chip(const Image& image, ByteView photo, vision::ChipParts parts) {
  try {
    return vision::cut_chip(photo, image.landmarks, parts);
  } catch (const Error& error) {
    throw Error("image {}: {}", image.id, error.what());
  }
}

size_t bytes_in(const Chip& chip) {
  constexpr size_t overhead = 256;
  return overhead + (chip ? chip->grey.pixels.data.size() + chip->colour.pixels.data.size() : 0);
}

}  // namespace

Image read_image(Database& database, int64_t id) {
  Statement row = database.query(
      "SELECT image.subject, image.fingerprint, image.width IS NOT NULL,"
      " image.pose, pose.yaw, pose.pitch, image.estimated_yaw, image.estimated_pitch,"
      " image.pose IS NOT NULL AND image.pose_source IS NOT 'estimated',"
      " own.vector, image.name, own.source"
      " FROM main.face_images AS image LEFT JOIN main.face_poses AS pose ON pose.name = image.pose"
      " LEFT JOIN main.face_vectors AS own ON own.image_id = image.id"
      " WHERE image.id = ?1",
      id);
  if (!row.step()) throw Error("no image has the id {}; expected an id from face_images", id);
  Image image{.id = id,
              .name = row.string(10),
              .subject = row.string(0),
              .pose = {row.string(3), angles_at(row, 4)},
              .fingerprint = row.string(1),
              .has_photo = row.integer(2) != 0,
              .pose_is_given = row.integer(8) != 0,
              .estimated_angles = angles_at(row, 6)};
  for (bool more = !row.is_null(9); more; more = row.step()) {
    (row.text(11).empty() ? image.vector : image.named_vectors[row.string(11)]) =
        values_in<float>(row.blob(9));
  }
  if (image.has_photo) read_landmarks(database, image);
  return image;
}

uint64_t signature_of(const Image& image) {
  uint64_t hash = image.pose_is_given ? 1 : 0;
  const auto add_text = [&](std::string_view text) { hash = hash64(bytes_of(text), hash); };
  const auto add_pair = [&](double first, double second) {
    const double pair[] = {first, second};
    add_text({reinterpret_cast<const char*>(pair), sizeof pair});
  };
  add_text(image.subject);
  add_text(image.fingerprint);
  add_text(image.pose.name);
  for (const auto& angles : {image.pose.angles, image.estimated_angles}) {
    angles ? add_pair(angles->yaw, angles->pitch) : add_text("none");
  }
  for (const auto& [name, point] : image.landmarks) {
    add_text(name);
    add_pair(point.x, point.y);
  }
  for (const auto& [source, vector] : image.named_vectors) {
    add_text(source);
    add_text(text_of(bytes_of(vector)));
  }
  return hash64(bytes_of(image.vector), hash);
}

size_t bytes_held(const Image& image) {
  constexpr size_t overhead = 800;
  size_t vectors = bytes_of(image.vector).size();
  for (const auto& [source, vector] : image.named_vectors) vectors += bytes_of(vector).size();
  return overhead + vectors + (image.chip ? bytes_in(image.chip) : 0);
}

Bytes read_photo(Database& database, int64_t id) {
  Statement row = database.query("SELECT photo FROM main.face_photos WHERE image_id = ?1", id);
  const ByteView photo = row.step() ? row.blob(0) : ByteView();
  return {photo.begin(), photo.end()};
}

void for_each_chip(Snapshot& snapshot, std::span<const Image* const> images,
                   vision::ChipParts parts, const std::function<void(size_t, const Chip&)>& use) {
  struct Item {
    uint64_t signature;
    Chip chip;
    Bytes photo;
  };
  auto& cache = snapshot.cache.chips;
  Job job = snapshot.session.job();
  for (size_t first = 0; first < images.size();) {
    std::vector<Item> batch;
    for (size_t bytes = 0; first + batch.size() < images.size() && bytes < batch_bytes &&
                           batch.size() < batch_images * job.threads();) {
      const Image& image = *images[first + batch.size()];
      const Cache::CachedChip* cached = cache.find(image.id);
      Item& item = batch.emplace_back(Item{signature_of(image)});
      if (cached && cached->signature == item.signature && cached->parts.grey >= parts.grey &&
          cached->parts.colour >= parts.colour) {
        item.chip = cached->chip;
      } else if (vision::has_face(image.landmarks)) {
        item.photo = read_photo(snapshot.database, image.id);
        bytes += item.photo.size();
      }
    }
    job.for_each(batch.size(), [&](size_t i) {
      Item& item = batch[i];
      if (!item.photo.empty()) item.chip = cut_stored_chip(*images[first + i], item.photo, parts);
      use(first + i, item.chip);
    });
    for (const Item& item : batch) {
      const int64_t id = images[first++]->id;
      if (!item.photo.empty())
        cache.put(id, {item.signature, parts, item.chip}, bytes_in(item.chip));
    }
    cache.trim(snapshot.budget(Cache::chips_share));
    if (snapshot.session.progress) snapshot.session.progress("reading faces", first, images.size());
  }
}

std::optional<size_t> stored_vector_length(Database& database, std::string_view source) {
  // Through the index, so that the vectors of other sources are not read.
  Statement row = database.query(
      "SELECT length(vector) FROM main.face_vectors WHERE rowid = (SELECT rowid FROM"
      " main.face_vectors INDEXED BY face_vectors_by_image WHERE source = ?1 LIMIT 1)",
      source);
  if (!row.step()) return std::nullopt;
  return row.integer(0) / sizeof(float);
}

}  // namespace face::store
