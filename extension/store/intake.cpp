#include "store/intake.h"

#include <cmath>

#include "store/cache.h"
#include "store/images.h"
#include "store/models.h"
#include "store/poses.h"
#include "store/schema.h"
#include "vision/analyse.h"
#include "vision/decode.h"

namespace face::store {
namespace {

constexpr size_t max_landmarks = 1000;
constexpr double max_coordinate = 1e6;

using Outcome = Added::Outcome;

// One image on its way in.
struct Arrival {
  const NewImage* image = nullptr;
  std::string name;
  std::string fingerprint;
  vision::Given given;
  vision::Analysis analysis;
  std::optional<Added> result;  // set once nothing is left to do
};

// Runs one step for one image. A fault of the image ends that image only.
template <typename Step>
void attempt(Arrival& arrival, const Step& step) {
  if (arrival.result) return;
  try {
    step();
  } catch (const DatabaseError&) {
    throw;
  } catch (const vision::SeveralFaces& error) {
    arrival.result = {.outcome = Outcome::several_faces, .error = error.what()};
  } catch (const Error& error) {
    arrival.result = {.outcome = Outcome::refused, .error = error.what()};
  }
}

void check(const NewImage& image) {
  if (image.subject.empty()) throw Error("the subject is empty; expected a name");
  if (image.photo.empty() && image.vector.empty()) throw Error("the photo is empty");
  if (!image.vector.empty()) check_vector(image.vector);
  if (image.landmarks.size() > max_landmarks) {
    throw Error("{} landmarks are given; the limit is {}", image.landmarks.size(), max_landmarks);
  }
  for (const auto& [name, point] : image.landmarks) {
    if (!(std::abs(point.x) <= max_coordinate && std::abs(point.y) <= max_coordinate)) {
      throw Error("landmark {} is at ({}, {}); expected pixels", quote(name), point.x, point.y);
    }
  }
  if (const auto& angles = image.pose.angles;
      angles && !(std::abs(angles->yaw) <= 180 && std::abs(angles->pitch) <= 90)) {
    throw Error("yaw is {} and pitch {}; expected degrees within 180 and 90", angles->yaw,
                angles->pitch);
  }
}

// The same for a repeated call, and different for any other.
std::string default_name(const Arrival& arrival) {
  const NewImage& image = *arrival.image;
  std::string call = fmt::format("{} {} {} {}", arrival.fingerprint, image.pose.name,
                                 image.face.value_or(0), hash64(bytes_of(image.vector)));
  for (const auto& [name, point] : image.landmarks) {
    call += fmt::format(" {} {} {}", name, point.x, point.y);
  }
  return fmt::format("{}/{:016x}", image.subject, hash64(bytes_of(call)));
}

// What a repeat of `image` says that its stored row does not.
std::optional<std::string_view> difference(Database& database, const Arrival& arrival, int64_t id) {
  const NewImage& image = *arrival.image;
  const ImageRecord stored = read_image(database, id);
  if (stored.fingerprint != arrival.fingerprint) return "other content";
  if (!image.vector.empty() && stored.face.vector != image.vector) return "another vector";
  if (stored.subject != image.subject) return "another subject";
  if (!image.pose.name.empty() && stored.face.pose.name != image.pose.name) return "another pose";
  for (const auto& [name, point] : image.landmarks) {
    if (!database.exists("SELECT 1 FROM main.face_landmarks WHERE (image_id, name, x, y) ="
                         " (?1, ?2, ?3, ?4)",
                         id, name, point.x, point.y)) {
      return "other landmarks";
    }
  }
  return std::nullopt;
}

std::optional<int64_t> id_of(Database& database, std::string_view name) {
  Statement row = database.query("SELECT id FROM main.face_images WHERE name = ?1", name);
  return row.step() ? std::optional(row.integer(0)) : std::nullopt;
}

void notice_repeat(Database& database, Arrival& arrival) {
  const std::optional<int64_t> id = id_of(database, arrival.name);
  if (!id) return;
  if (const auto what = difference(database, arrival, *id)) {
    throw Error("image {} is already stored with {}; update or delete it, or use another name",
                quote(arrival.name), *what);
  }
  const bool has_face =
      !arrival.image->vector.empty() ||
      database.exists("SELECT 1 FROM main.face_landmarks WHERE image_id = ?1 AND name = 'nose_tip'",
                      *id);
  arrival.result = {.outcome = Outcome::already_there, .id = *id, .has_face = has_face};
}

// The angles that the image's pose has or will have, if any.
std::optional<vision::Angles> given_angles(Database& database, const vision::Pose& pose) {
  const auto stored = pose.name.empty() ? std::nullopt : stored_angles(database, pose.name);
  if (stored && pose.angles &&
      (stored->yaw != pose.angles->yaw || stored->pitch != pose.angles->pitch)) {
    throw Error("pose {} has yaw {} and pitch {}, not {} and {}; a pose has one set of angles",
                quote(pose.name), stored->yaw, stored->pitch, pose.angles->yaw, pose.angles->pitch);
  }
  return stored ? stored : pose.angles;
}

void identify(Database& database, Arrival& arrival) {
  const NewImage& image = *arrival.image;
  check(image);
  arrival.fingerprint = fingerprint(image.photo.empty() ? bytes_of(image.vector) : image.photo);
  arrival.name = image.name.empty() ? default_name(arrival) : image.name;
  arrival.given = {image.landmarks, given_angles(database, image.pose), image.face};
  notice_repeat(database, arrival);
}

void check_vector_length(Database& database, const NewImage& image) {
  if (image.vector.empty() || image.any_vector_length) return;
  const size_t expected = stored_vector_length(database).value_or(image.vector.size());
  if (image.vector.size() != expected) {
    throw Error("the vector has the wrong length, {}; those already stored have {} numbers",
                image.vector.size(), expected);
  }
}

template <typename T>
std::optional<T> only_if(bool condition, T value) {
  return condition ? std::optional<T>(value) : std::nullopt;
}

std::string insertion_for(size_t landmarks) {
  std::string sql =
      "INSERT INTO main.face_intake VALUES (?1, NULL, NULL, NULL, NULL,"
      " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
  for (size_t i = 0; i < landmarks; ++i) sql += ", (?1, ?, ?, ?, ?, 0,0,0,0,0,0,0,0,0,0,0,0,0)";
  return sql;
}

void insert(Database& database, const Arrival& arrival) {
  const NewImage& image = *arrival.image;
  const vision::Analysis& analysis = arrival.analysis;
  const bool is_photo = !image.photo.empty();
  const bool is_estimated = analysis.angles && !arrival.given.angles;
  const vision::Angles estimate = analysis.angles.value_or(vision::Angles());

  vision::Pose pose{image.pose.name, given_angles(database, image.pose)};
  const bool is_given = !pose.name.empty() || pose.angles;
  if (pose.name.empty() && pose.angles) pose = pose_with_angles(database, *pose.angles);
  if (!is_given && is_estimated) pose = pose_near(database, estimate);
  const bool has_pose = !pose.name.empty();
  const vision::Angles angles = pose.angles.value_or(vision::Angles());

  Statement insertion = database.query(
      insertion_for(image.landmarks.size() + analysis.found.size()), arrival.name, image.subject,
      only_if<std::string_view>(has_pose, pose.name), only_if(pose.angles.has_value(), angles.yaw),
      angles.pitch, only_if<std::string_view>(has_pose, is_given ? "given" : "estimated"),
      only_if(is_estimated, estimate.yaw), only_if(is_estimated, estimate.pitch),
      only_if(is_photo, analysis.width), only_if(is_photo, analysis.height), image.attributes,
      arrival.fingerprint, only_if(is_photo, image.photo),
      only_if(!image.vector.empty(), bytes_of(image.vector)));
  for (const auto& [name, at] : image.landmarks) insertion.bind_more(name, at.x, at.y, "given");
  for (const auto& [name, at] : analysis.found) {
    insertion.bind_more(name, at.x, at.y, analysis.source);
  }
  insertion.run();
}

void store(Database& database, Arrival& arrival, bool used_cascade) {
  const NewImage& image = *arrival.image;
  notice_repeat(database, arrival);  // of an image earlier in this batch
  if (arrival.result) return;
  check_vector_length(database, image);
  insert(database, arrival);
  const bool has_face = !image.vector.empty() || image.landmarks.contains("nose_tip") ||
                        arrival.analysis.found.contains("nose_tip");
  arrival.result = {Outcome::stored, id_of(database, arrival.name).value(), has_face, used_cascade};
}

vision::Analysis size_only(ByteView photo) {
  const vision::Pixels pixels = vision::decode(photo, vision::Channels::grey);
  return {.width = pixels.width, .height = pixels.height};
}

bool needs_detector(const NewImage& image) {
  const auto has = [&](std::string_view name) { return image.landmarks.contains(name); };
  return !image.photo.empty() && !(has("left_eye") && has("right_eye") && has("nose_tip"));
}

std::vector<Added> add(Session& session, std::span<const NewImage> images, bool detect) {
  Database& database = session.database;
  const KeepLastRowid keep(database);
  prepare_to_write(database);

  std::vector<Arrival> arrivals(images.size());
  std::shared_ptr<const vision::Detector> detector = vision::cascade_detector();
  {
    // Ended before any write, so that the host's busy handler can wait for the lock.
    const Snapshot snapshot(session);
    for (size_t i = 0; i < images.size(); ++i) {
      arrivals[i].image = &images[i];
      attempt(arrivals[i], [&] { identify(database, arrivals[i]); });
      if (detect && !arrivals[i].result && needs_detector(images[i])) {
        detector = choose_detector(session);
      }
    }
  }

  session.job().for_each(arrivals.size(), [&](size_t i) {
    if (images[i].photo.empty()) return;
    attempt(arrivals[i], [&] {
      arrivals[i].analysis = detect ? vision::analyse(images[i].photo, arrivals[i].given, *detector)
                                    : size_only(images[i].photo);
    });
  });

  std::vector<Added> results;
  results.reserve(arrivals.size());
  for (Arrival& arrival : arrivals) {
    const bool used_cascade = detector->name() == "cascade" && needs_detector(*arrival.image);
    attempt(arrival, [&] { store(database, arrival, used_cascade); });
    results.push_back(arrival.result.value());
  }
  return results;
}

}  // namespace

std::vector<Added> add_images(Session& session, std::span<const NewImage> images) {
  return add(session, images, true);
}

Added add_without_face(Session& session, const NewImage& image) {
  return add(session, {&image, 1}, false).front();
}

}  // namespace face::store
