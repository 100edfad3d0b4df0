#include "store/images/intake.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "store/db/schema.h"
#include "store/images/landmarks.h"
#include "store/images/measurements.h"
#include "store/images/poses.h"
#include "store/images/subjects.h"
#include "store/models/defaults.h"
#include "store/models/models.h"
#include "store/people/photos.h"
#include "store/scoring/embed.h"
#include "support/unicode.h"

namespace face::store {
namespace {

constexpr size_t max_landmarks = 1000;
constexpr double max_coordinate = 1e6;

void check(const Arrival& arrival) {
  const Image& image = arrival.image;
  if (image.id == 0 && normal_name(image.subject).empty() && arrival.analysis == nullptr)
    throw Error("the subject is empty; expected a name");
  if (arrival.photo.empty() && image.vector.empty()) throw Error("the photo is empty");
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

template <typename T>
std::optional<T> only_if(bool condition, T value) {
  return condition ? std::optional<T>(value) : std::nullopt;
}

// Takes one arrival through its steps. A fault of the image ends that image only.
class Intake {
 public:
  Intake(Database& database, const Arrival& arrival)
      : database_(database), arrival_(arrival), image_(arrival.image) {}

  const Added& result() const { return result_; }
  bool is_open() const { return result_.id == 0 && result_.error.empty(); }
  bool has_new_photo() const { return is_open() && !arrival_.photo.empty(); }
  bool needs_detector() const {
    return has_new_photo() && arrival_.analysis == nullptr && !vision::has_face(image_.landmarks);
  }

  void identify() {
    attempt([&] {
      check(arrival_);
      subject_ = subject_named(database_, image_.subject);
      fingerprint_ = fingerprint(arrival_.photo.empty() ? bytes_of(image_.vector) : arrival_.photo);
      name_ = image_.name.empty() ? default_name() : image_.name;
      angles_ = given_angles(database_, image_.pose);
      if (!arrival_.photo.empty()) notice_repeat();  // before the cost of decoding
      if (image_.id != 0 && !arrival_.face) place_ = place_among_others(database_, image_.id);
    });
  }

  // On any thread. While the photo is decoded, the `network`, if any, sees the face too.
  void analyse(const vision::Detector& detector, const methods::VectorSource* network) {
    if (arrival_.photo.empty()) return;
    result_.used_cascade = needs_detector() && detector.name() == "cascade";
    attempt([&] {
      vision::Given given{image_.landmarks,
                          angles_,
                          arrival_.face,
                          arrival_.if_unclear,
                          {.colour = network != nullptr}};
      if (place_ && given.landmarks.empty()) given.landmarks[""] = *place_;
      analysis_ = arrival_.analysis != nullptr ? *arrival_.analysis
                                               : vision::analyse(arrival_.photo, given, detector);
      check_landmarks(image_.landmarks, analysis_.width, analysis_.height);
      result_.is_unclear = analysis_.is_unclear;
      if (network != nullptr && analysis_.chip) measure_with(*network);
    });
  }

  // Every fault of the image is found before its first write.
  void store() {
    attempt([&] { notice_repeat(); });  // as of an image earlier in this batch
    attempt([&] {
      check_vector_length();
      if (gainer_ != 0) {
        attach_vector(database_, gainer_, image_.vector, arrival_.source);
        result_.id = gainer_;
        return;
      }
      const vision::Pose pose = given_pose();
      const int64_t id = image_.id != 0 ? image_.id : insert(pose);
      if (!arrival_.photo.empty()) store_analysis(id, pose);
      measured_.id = id;
      if (measured_.measurements) save_measurements(database_, measured_);
      result_.id = id;
    });
  }

 private:
  template <typename Step>
  void attempt(const Step& step) {
    try {
      if (is_open()) step();
    } catch (const DatabaseError&) {
      throw;
    } catch (const Error& error) {
      result_.error = error.what();
    }
  }

  void measure_with(const methods::VectorSource& network) {
    measured_ = {.landmarks = image_.landmarks,
                 .fingerprint = fingerprint_,
                 .chip = std::move(analysis_.chip),
                 .measurements = std::make_shared<vision::Measurements>()};
    measured_.landmarks.insert_range(analysis_.found);
    network.vector(measured_);
    measured_.chip.reset();
  }

  // The same for a repeated call, and different for any other.
  std::string default_name() const {
    std::string call = fmt::format("{} {} {} {}", fingerprint_, image_.pose.name,
                                   arrival_.face.value_or(0), hash64(bytes_of(image_.vector)));
    for (const auto& [name, point] : image_.landmarks)
      call += fmt::format(" {} {} {}", name, point.x, point.y);
    return fmt::format("{}/{:016x}", subject_, hash64(bytes_of(call)));
  }

  bool gains_vector(const Image& stored) const {
    return !arrival_.source.empty() && vector_from(stored, arrival_.source).empty();
  }

  // What the arrival says that the stored image of its name does not.
  std::optional<std::string_view> difference(const Image& stored) const {
    const bool is_whole = !arrival_.photo.empty() || arrival_.source.empty();
    if (is_whole && stored.fingerprint != fingerprint_) return "other content";
    if (!image_.vector.empty() && !gains_vector(stored) &&
        vector_from(stored, arrival_.source) != image_.vector)
      return "another vector";
    if (stored.subject != subject_) return "another subject";
    if (!image_.pose.name.empty() && stored.pose.name != image_.pose.name) return "another pose";
    for (const auto& [name, point] : image_.landmarks) {
      if (!database_.exists(
              "SELECT 1 FROM main.face_landmarks WHERE (image_id, name, x, y) = (?1, ?2, ?3, ?4)",
              stored.id, name, point.x, point.y)) {
        return "other landmarks";
      }
    }
    return std::nullopt;
  }

  void notice_repeat() {
    const auto ids = database_.integers("SELECT id FROM main.face_images WHERE name = ?1", name_);
    if (image_.id != 0 || ids.empty()) return;
    const Image stored = read_image(database_, ids.front());
    if (const auto what = difference(stored)) {
      throw Error("image {} is already stored with {}; update or delete it, or use another name",
                  quote(name_), *what);
    }
    (gains_vector(stored) ? gainer_ : result_.id) = stored.id;
  }

  void check_vector_length() const {
    if (image_.vector.empty() || arrival_.any_vector_length) return;
    const size_t expected =
        stored_vector_length(database_, arrival_.source).value_or(image_.vector.size());
    if (image_.vector.size() != expected) {
      throw Error("the vector has the wrong length, {}; those already stored have {} numbers",
                  image_.vector.size(), expected);
    }
  }

  vision::Pose stored(vision::Pose pose) const {
    if (pose.angles && !stored_angles(database_, pose.name))
      store_pose(database_, pose.name, *pose.angles);
    return pose;
  }

  // Without a name if none is given.
  vision::Pose given_pose() const {
    const std::optional<vision::Angles> angles = given_angles(database_, image_.pose);
    return stored(image_.pose.name.empty() && angles ? pose_with_angles(database_, *angles)
                                                     : vision::Pose{image_.pose.name, angles});
  }

  int64_t insert(const vision::Pose& pose) const {
    const bool is_photo = !arrival_.photo.empty();
    database_.run(
        "INSERT INTO main.face_images"
        " (name, subject, pose, pose_source, width, height, attributes, fingerprint)"
        " VALUES (?1, ?2, ?3, iif(?3 NOT NULL, 'given', NULL), ?4, ?5, ?6, ?7)",
        name_, or_null(subject_), or_null(pose.name), only_if(is_photo, analysis_.width),
        only_if(is_photo, analysis_.height), arrival_.attributes, fingerprint_);
    const int64_t id = database_.last_rowid();
    if (!image_.vector.empty()) attach_vector(database_, id, image_.vector, arrival_.source);
    if (is_photo)
      database_.run("INSERT INTO main.face_regions (image_id, file_id) VALUES (?1, ?2)", id,
                    store_file(database_, fingerprint_, arrival_.photo));
    return id;
  }

  void store_landmarks(int64_t id) const {
    database_.run("DELETE FROM main.face_landmarks WHERE image_id = ?1", id);
    Statement insertion = database_.prepare(
        "INSERT INTO main.face_landmarks (image_id, name, x, y, source) VALUES (?, ?, ?, ?, ?)");
    for (const auto& [name, at] : image_.landmarks)
      insertion.bind(id, name, at.x, at.y, "given").run();
    for (const auto& [name, at] : analysis_.found)
      insertion.bind(id, name, at.x, at.y, analysis_.source).run();
    Statement region = database_.query(
        "UPDATE main.face_regions SET (x, y, width, height) = (?2, ?3, ?4, ?5) WHERE image_id = ?1",
        id);
    if (analysis_.box) std::apply([&](auto... side) { region.bind_more(side...); }, *analysis_.box);
    region.run();
  }

  // The pose comes after the landmarks, whose triggers drop any estimate.
  void store_analysis(int64_t id, const vision::Pose& given) const {
    if (!arrival_.keeps_landmarks) store_landmarks(id);
    const bool is_estimated = analysis_.angles && !angles_;
    const vision::Angles estimate = analysis_.angles.value_or(vision::Angles());
    const std::string pose = given.name.empty() && is_estimated
                                 ? stored(pose_near(database_, estimate)).name
                                 : given.name;
    database_.run(
        "UPDATE main.face_images SET pose = nullif(?2, ''), pose_source = iif(?2 <> '', ?3, NULL),"
        " estimated_yaw = ?4, estimated_pitch = ?5 WHERE id = ?1",
        id, pose, given.name.empty() ? "estimated" : "given", only_if(is_estimated, estimate.yaw),
        only_if(is_estimated, estimate.pitch));
  }

  Database& database_;
  const Arrival& arrival_;
  const Image& image_;
  std::string name_;
  std::string subject_;
  std::string fingerprint_;
  std::optional<vision::Angles> angles_;  // as given
  std::optional<vision::Point> place_;    // so that it is not taken for another face of its photo
  vision::Analysis analysis_;
  Image measured_;
  int64_t gainer_ = 0;  // the stored image of its name, if that only lacks its vector
  Added result_;
};

}  // namespace

std::vector<Added> add_images(Session& session, std::span<const Arrival> arrivals) {
  Database& database = session.database;
  prepare_to_write(database);
  std::vector<Intake> intakes;
  intakes.reserve(arrivals.size());
  std::shared_ptr<const vision::Detector> detector = vision::cascade_detector();
  std::shared_ptr<const Model> model;
  {
    // Ended before any write, so that the host's busy handler can wait for the lock.
    Snapshot snapshot(session);
    for (const Arrival& arrival : arrivals) intakes.emplace_back(database, arrival).identify();
    if (std::ranges::any_of(intakes, &Intake::needs_detector)) detector = choose_detector(snapshot);
    if (std::ranges::any_of(intakes, &Intake::has_new_photo)) model = default_network(snapshot);
  }
  const methods::VectorSource* network = model ? &vector_source_of(*model) : nullptr;
  session.job().for_each(intakes.size(), [&](size_t i) { intakes[i].analyse(*detector, network); });
  if (std::ranges::any_of(intakes, &Intake::is_open)) {
    write(database, [&] { std::ranges::for_each(intakes, &Intake::store); });
  }
  return intakes | std::views::transform(&Intake::result) | std::ranges::to<std::vector>();
}

int64_t add_image(Session& session, const Arrival& arrival) {
  const Added added = add_images(session, {&arrival, 1}).front();
  if (!added.error.empty()) throw Error("{}", added.error);
  return added.id;
}

// A fingerprint can be forged, so the bytes are compared too.
int64_t store_file(Database& database, std::string_view fingerprint, ByteView photo) {
  const auto same = database.integers(
      "SELECT id FROM main.face_files WHERE fingerprint = ?1 AND photo = ?2", fingerprint, photo);
  if (!same.empty()) return same.front();
  database.run("INSERT INTO main.face_files (fingerprint, photo) VALUES (?1, ?2)", fingerprint,
               photo);
  return database.last_rowid();
}

void redetect(Session& session, int64_t id, std::optional<int> face) {
  Database& database = session.database;
  write(database, [&] {
    Snapshot(session).expect_ids();
    const Image stored = read_image(database, id);
    const Bytes photo = read_photo(database, id);
    if (photo.empty()) throw Error("image {} has no photo", id);
    const Image given{.id = id,
                      .pose = {stored.pose_is_given ? stored.pose.name : ""},
                      .landmarks = given_landmarks(database, id)};
    add_image(session, {.image = given, .photo = photo, .face = face});
  });
}

bool has_face(Database& database, int64_t id) {
  return vision::has_face(read_image(database, id).landmarks);
}

vision::Landmarks given_landmarks(Database& database, int64_t id) {
  vision::Landmarks given;
  for (Statement rows = database.query(
           "SELECT name, x, y FROM main.face_landmarks WHERE image_id = ?1 AND source = 'given'",
           id);
       rows.step();) {
    given[rows.string(0)] = {rows.real(1), rows.real(2)};
  }
  return given;
}

void relabel_image(Database& database, int64_t id, std::string_view subject,
                   std::string_view attributes) {
  database.run("UPDATE main.face_images SET subject = ?2, attributes = ?3 WHERE id = ?1", id,
               subject, attributes);
}

void attach_vector(Database& database, int64_t id, const std::vector<float>& vector,
                   std::string_view source) {
  database.run("INSERT INTO main.face_vectors (image_id, vector, source) VALUES (?1, ?2, ?3)", id,
               bytes_of(vector), source);
}

void replace_image(Database& database, int64_t old_id, int64_t new_id) {
  const std::string name = read_image(database, old_id).name;
  for (const std::string_view place :
       {"face_enrolments SET image_id = ?2 WHERE image_id = ?1",
        "face_protocol_images SET image_id = ?2 WHERE image_id = ?1",
        "face_protocol_templates SET image_id = ?2 WHERE image_id = ?1",
        "face_protocol_overlaps SET image_id = ?2 WHERE image_id = ?1",
        "face_protocol_pairs SET gallery_id = ?2 WHERE gallery_id = ?1",
        "face_protocol_pairs SET probe_id = ?2 WHERE probe_id = ?1"}) {
    database.run(fmt::format("UPDATE main.{}", place), old_id, new_id);
  }
  database.run("DELETE FROM main.face_images WHERE id = ?1", old_id);
  database.run("UPDATE main.face_images SET name = ?2 WHERE id = ?1", new_id, name);
}

void add_subject(Database& database, std::string_view subject) {
  database.run("INSERT OR IGNORE INTO main.face_subjects (name) VALUES (?1)",
               subject_named(database, subject));
}

void set_attributes(Database& database, std::string_view subject, std::string_view attributes) {
  database.run("UPDATE main.face_subjects SET attributes = ?2 WHERE name = ?1", subject,
               attributes);
}

}  // namespace face::store
