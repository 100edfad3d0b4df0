#include "loader/writer/image_plan.h"

#include "loader/writer/attributes.h"
#include "store/images/poses.h"
#include "store/images/subjects.h"
#include "support/files.h"
#include "support/unicode.h"
#include "vision/decode.h"

namespace face::loader {
namespace {

using Action = ImageStep::Action;

bool same(const vision::Angles& a, const vision::Angles& b) {
  return a.yaw == b.yaw && a.pitch == b.pitch;
}

std::string in_words(const vision::Angles& angles) {
  return fmt::format("yaw {} and pitch {}", angles.yaw, angles.pitch);
}

// A pose has one pair of angles, so those are settled here, once, and images bring only its name.
void plan_poses(store::Database& database, const Dataset& dataset, ImagePlan& plan,
                Faults& faults) {
  std::map<std::string_view, const ListedImage*> first_with;
  for (const ListedImage& image : dataset.images) {
    const vision::Pose& pose = image.pose;
    if (pose.name.empty() || !pose.angles) continue;
    const std::string claim =
        fmt::format("pose {} has {}", quote(pose.name), in_words(*pose.angles));
    const auto [first, is_new] = first_with.emplace(pose.name, &image);
    if (!is_new) {
      const ListedImage& other = *first->second;
      if (same(*other.pose.angles, *pose.angles)) continue;
      faults.add(describe(image),
                 fmt::format("{}, but {} at {}; give each pose one yaw and pitch, or no name",
                             claim, in_words(*other.pose.angles), describe(other)));
      continue;
    }
    const auto stored = stored_angles(database, pose.name);
    if (!stored ||
        (!same(*stored, *pose.angles) &&
         faults.resolve_conflict(describe(image), fmt::format("{}, but is stored with {}", claim,
                                                              in_words(*stored))))) {
      plan.poses[pose.name] = *pose.angles;
    }
  }
}

store::Arrival arrival_of(store::Database& database, const ListedImage& record, int64_t id) {
  store::Arrival arrival{
      .image = record,
      .attributes = to_json(record.attributes),
      .face = record.face,
      .if_unclear = record.centred ? vision::IfUnclear::take_middle : vision::IfUnclear::take_none};
  arrival.image.id = id;
  arrival.image.subject = store::subject_named(database, record.subject);
  if (!record.pose.name.empty()) arrival.image.pose.angles.reset();
  return arrival;
}

// Merges a record with the stored image of its name. What was given fills gaps and overrules what
// was estimated; two given values that differ are a conflict.
class Revision {
 public:
  Revision(store::Database& database, ImageStep& step, Faults& faults)
      : database_(database), step_(step), faults_(faults), where_(describe(*step.record)) {}

  void plan(bool redetect) {
    auto row = database_.query(
        "SELECT subject, attributes, iif(pose_source = 'estimated', NULL, pose) "
        "FROM main.face_images WHERE id = ?",
        step_.id());
    row.step();
    const bool new_subject = merge_subject(row.string(0));
    const auto attributes =
        merge_attributes(row.text(1), step_.record->attributes, where_, faults_);
    step_.wanted.attributes = attributes.value_or(row.string(1));
    const bool new_pose = merge_pose(row.string(2));
    const bool new_points = merge_landmarks();

    step_.wanted.keeps_landmarks =
        !new_points && (!redetect || vision::has_face(step_.wanted.image.landmarks));
    if (new_pose || !step_.wanted.keeps_landmarks) {
      step_.action = Action::reanalyse;
    } else {
      step_.action =
          new_subject || attributes || step_.adds_vector ? Action::relabel : Action::none;
    }
  }

 private:
  bool replaces(std::string_view what, std::string_view ours, std::string_view stored) {
    return faults_.resolve_conflict(
        where_, fmt::format("{} is {}, but is stored as {}", what, ours, stored));
  }

  bool merge_subject(const std::string& stored) {
    std::string& subject = step_.wanted.image.subject;
    if (normal_name(subject) != normal_name(stored) &&
        (stored.empty() || replaces("the subject", quote(subject), quote(stored))))
      return true;
    subject = stored;
    return false;
  }

  bool merge_pose(const std::string& stored) {
    vision::Pose& pose = step_.wanted.image.pose;
    if (stored.empty()) return !pose.name.empty() || pose.angles;
    if (!pose.name.empty() && pose.name != stored &&
        replaces("the pose", quote(pose.name), quote(stored))) {
      return true;
    }
    const auto angles = pose.angles ? stored_angles(database_, stored) : std::nullopt;
    if (angles && !same(*angles, *pose.angles) &&
        replaces("the pose", in_words(*pose.angles), in_words(*angles))) {
      return true;
    }
    pose = {.name = stored};
    return false;
  }

  bool merge_landmarks() {
    vision::Landmarks& wanted = step_.wanted.image.landmarks;
    size_t kept = 0;
    for (const auto& [name, stored] : given_landmarks(database_, step_.id())) {
      vision::Point& point = wanted.emplace(name, stored).first->second;
      if ((point.x != stored.x || point.y != stored.y) &&
          replaces(quote(name), fmt::format("({}, {})", point.x, point.y),
                   fmt::format("({}, {})", stored.x, stored.y))) {
        continue;
      }
      point = stored;
      ++kept;
    }
    return kept < wanted.size();
  }

  store::Database& database_;
  ImageStep& step_;
  Faults& faults_;
  std::string where_;
};

// Catches most faults at once: a file that is absent, or that is not the photo stored by its name.
void look_at_photo(ImageStep& step) {
  const std::filesystem::path& file = step.record->file;
  std::error_code error;
  if (!file.empty() && !is_regular_file(file, error)) {
    step.fault = error ? error.message() : "it is not a file";
    return;
  }
  if (step.id() != 0) step.read();
}

void check_vector_lengths(store::Database& database, const Dataset& dataset, Faults& faults) {
  std::optional<size_t> length = store::stored_vector_length(database);
  for (const ListedImage& image : dataset.images) {
    if (image.vector.empty()) continue;
    if (!length) length = image.vector.size();
    if (image.vector.size() == *length) continue;
    faults.add(describe(image), fmt::format("the vector has {} numbers, but the others have {}",
                                            image.vector.size(), *length));
  }
}

// Neither a photo nor a vector can be edited, so another one makes another image.
void compare_with_stored(store::Database& database, ImageStep& step, const WriteOptions& options,
                         ImagePlan& plan, Faults& faults) {
  auto row = database.query(
      "SELECT fingerprint, vector FROM main.face_images LEFT JOIN main.face_vectors"
      " ON image_id = id AND source = '' WHERE id = ?",
      step.id());
  row.step();
  const std::vector<float>& vector = step.record->vector;
  const bool is_same_photo = step.fingerprint == row.text(0);
  if (is_same_photo &&
      (vector.empty() || row.is_null(1) || vector == values_in<float>(row.blob(1)))) {
    step.adds_vector = !vector.empty() && row.is_null(1);
    return Revision(database, step, faults).plan(options.redetect);
  }
  if (faults.resolve_conflict(
          describe(*step.record),
          fmt::format("another {} is stored as {}", is_same_photo ? "vector" : "photo",
                      quote(step.record->name)))) {
    step.replaces = std::exchange(step.wanted.image.id, 0);
  } else {
    step.action = Action::none;
    plan.kept.push_back(step.record->name);
  }
}

}  // namespace

ImagePlan plan_images(store::Session& session, const Dataset& dataset, const WriteOptions& options,
                      Faults& faults) {
  store::Database& database = session.database;
  ImagePlan plan;
  plan_poses(database, dataset, plan, faults);

  check_vector_lengths(database, dataset, faults);

  for (const ListedImage& record : dataset.images) {
    const auto ids =
        database.integers("SELECT id FROM main.face_images WHERE name = ?", record.name);
    plan.steps.push_back(
        {.record = &record, .wanted = arrival_of(database, record, ids.empty() ? 0 : ids.front())});
  }
  session.job().for_each(
      plan.steps.size(), [&](size_t i) { look_at_photo(plan.steps[i]); }, "comparing");
  for (ImageStep& step : plan.steps) {
    if (step.id() != 0 && step.fault.empty())
      compare_with_stored(database, step, options, plan, faults);
  }
  return plan;
}

Bytes ImageStep::read() {
  try {
    Bytes photo =
        record->file.empty() ? record->render() : read_file(record->file, vision::max_photo_bytes);
    fingerprint = face::fingerprint(photo);
    needs_libheif = vision::needs_libheif(photo);
    return photo;
  } catch (const Error& error) {
    fault = error.what();
    return {};
  }
}

std::string describe(const ListedImage& record) {
  const std::string photo = record.file.empty() ? record.name : record.file.string();
  return record.origin.empty() ? photo : fmt::format("{}: {}", record.origin, photo);
}

}  // namespace face::loader
