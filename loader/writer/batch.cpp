#include "loader/writer/batch.h"

#include <algorithm>

#include "vision/decode.h"

namespace face::loader {
namespace {

using Action = ImageStep::Action;
using Outcome = store::Added::Outcome;

constexpr size_t photos_per_thread = 32;
constexpr size_t max_batch_bytes = 64'000'000;

struct Batch {
  size_t steps_taken = 0;
  std::vector<ImageStep*> steps;  // those with a photo to analyse
  std::vector<Bytes> photos;
  std::vector<store::NewImage> images;
};

Batch gather(std::span<ImageStep> steps, int threads) {
  Batch batch;
  size_t bytes = 0;
  for (ImageStep& step : steps) {
    if (batch.steps.size() == photos_per_thread * threads || bytes > max_batch_bytes) break;
    ++batch.steps_taken;
    if (!step.decodes()) continue;
    std::error_code unknown;
    const size_t size = file_size(step.record->file, unknown);
    bytes += unknown ? 0 : size;
    batch.steps.push_back(&step);
  }
  return batch;
}

void read_photos(store::Session& session, Batch& batch) {
  batch.photos.resize(batch.steps.size());
  session.job().for_each(batch.steps.size(),
                         [&](size_t i) { batch.photos[i] = batch.steps[i]->read(); });
  for (size_t i = 0; i < batch.steps.size(); ++i) {
    store::NewImage& image = batch.images.emplace_back(batch.steps[i]->wanted);
    image.photo = batch.photos[i];
    // A stored image keeps its id, and with it its protocols and enrolments: see adopt_analysis.
    if (batch.steps[i]->action == Action::reanalyse) image.name += " (being revised)";
  }
}

// Moves the landmarks and pose of a temporary copy to the stored image.
void adopt_analysis(store::Database& database, const ImageStep& step, int64_t copy) {
  const int64_t id = step.id;
  if (!step.keeps_landmarks) {
    database.run("DELETE FROM main.face_landmarks WHERE image_id = ?", id);
    database.run("UPDATE main.face_landmarks SET image_id = ? WHERE image_id = ?", id, copy);
  }
  database.run(
      "UPDATE main.face_images SET (pose, estimated_yaw, estimated_pitch) = "
      "(SELECT pose, estimated_yaw, estimated_pitch FROM main.face_images WHERE id = ?2) WHERE id "
      "= ?1",
      id, copy);
  // Apart, because a trigger takes any change of pose for the user's choice.
  database.run(
      "UPDATE main.face_images SET pose_source = "
      "(SELECT pose_source FROM main.face_images WHERE id = ?2) WHERE id = ?1",
      id, copy);
  database.run("DELETE FROM main.face_images WHERE id = ?", copy);
}

// The detector takes the face that lies around the given points.
store::Added add_middle_face(store::Session& session, store::NewImage image) {
  const vision::Pixels photo = vision::decode(image.photo, vision::Channels::grey);
  image.landmarks["centre"] = {(photo.width - 1) / 2.0, (photo.height - 1) / 2.0};
  return store::add_images(session, {&image, 1}).front();
}

}  // namespace

size_t store_batch(store::Session& session, std::span<ImageStep> steps, Summary& summary) {
  Batch batch = gather(steps, session.settings.threads);
  read_photos(session, batch);
  std::vector<store::Added> results = store::add_images(session, batch.images);

  for (size_t i = 0; i < results.size(); ++i) {
    ImageStep& step = *batch.steps[i];
    store::Added& added = results[i];
    summary.used_cascade = summary.used_cascade || added.used_cascade;
    if (added.outcome == Outcome::several_faces && step.record->centred) {
      added = add_middle_face(session, batch.images[i]);
    } else if (added.outcome == Outcome::several_faces ||
               (added.outcome == Outcome::refused && step.record->face)) {
      // A number past the last face picks none. A damaged photo is refused here again.
      added = store::add_without_face(session, batch.images[i]);
      step.has_several_faces = true;
    }
    if (added.outcome == Outcome::refused) {
      if (step.fault.empty()) step.fault = added.error;
    } else if (step.action == Action::reanalyse) {
      adopt_analysis(session.database, step, added.id);
    } else {
      step.id = added.id;
    }
  }

  for (const ImageStep& step : steps.first(batch.steps_taken)) {
    if (step.action != Action::relabel && step.action != Action::reanalyse) continue;
    session.database.run("UPDATE main.face_images SET subject = ?, attributes = ? WHERE id = ?",
                         step.wanted.subject, step.wanted.attributes, step.id);
  }
  return batch.steps_taken;
}

}  // namespace face::loader
