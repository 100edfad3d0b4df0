#include "loader/writer/batch.h"

#include <algorithm>

namespace face::loader {
namespace {

using Action = ImageStep::Action;

constexpr size_t photos_per_thread = 32;
constexpr size_t max_batch_bytes = 64'000'000;

struct Batch {
  size_t steps_taken = 0;
  std::vector<ImageStep*> steps;  // those with a photo to analyse
  std::vector<Bytes> photos;
  std::vector<store::Arrival> arrivals;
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
    const ImageStep& step = *batch.steps[i];
    store::Arrival& arrival = batch.arrivals.emplace_back(step.wanted);
    arrival.photo = batch.photos[i];
    if (step.replaces != 0) arrival.image.name += " " + step.fingerprint;  // until the name is free
  }
}

}  // namespace

size_t store_batch(store::Session& session, std::span<ImageStep> steps, ImportSummary& summary) {
  Batch batch = gather(steps, session.config.threads);
  read_photos(session, batch);
  std::vector<store::Added> results = store::add_images(session, batch.arrivals);

  for (size_t i = 0; i < results.size(); ++i) {
    ImageStep& step = *batch.steps[i];
    store::Added& added = results[i];
    summary.used_cascade = summary.used_cascade || added.used_cascade;
    step.has_several_faces = added.is_unclear;
    if (step.fault.empty()) step.fault = added.error;
    if (!added.error.empty()) continue;
    step.wanted.image.id = added.id;
    if (step.replaces != 0) replace_image(session.database, step.replaces, added.id);
  }
  for (const ImageStep& step : steps.first(batch.steps_taken)) {
    if (step.action != Action::relabel && step.action != Action::reanalyse) continue;
    relabel_image(session.database, step.id(), step.wanted.image.subject, step.wanted.attributes);
    if (step.adds_vector) attach_vector(session.database, step.id(), step.wanted.image.vector);
  }
  return batch.steps_taken;
}

}  // namespace face::loader
