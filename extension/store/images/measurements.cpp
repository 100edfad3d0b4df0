#include "store/images/measurements.h"

#include <algorithm>

#include "store/db/schema.h"
#include "store/images/images.h"

namespace face::store {
namespace {

// Of all that pixels are read by. Renaming a subject or a pose leaves it alone.
int64_t pixels_signature(const vision::Image& image) {
  std::string text = image.fingerprint;
  for (const std::string_view name : vision::standard_landmarks) {
    const auto point = image.landmarks.find(name);
    if (point != image.landmarks.end()) {
      text += fmt::format(" {} {} {}", name, point->second.x, point->second.y);
    }
  }
  return static_cast<int64_t>(hash64(bytes_of(text)));
}

void write_measurements(Database& database, int64_t id, int64_t signature,
                        const vision::Measurements& measurements) {
  for (const auto& [key, numbers] : measurements.by_key) {
    database.run("REPLACE INTO main.face_measurements VALUES (?1, ?2, ?3, ?4)", id,
                 static_cast<int64_t>(key), signature, bytes_of(numbers));
  }
}

}  // namespace

void recall_measurements(Snapshot& snapshot, vision::Image& image) {
  constexpr size_t usual_bytes = 2048;
  auto& cache = snapshot.cache.measurements;
  const int64_t signature = pixels_signature(image);
  if (const auto* kept = cache.find(image.id); kept != nullptr && kept->signature == signature) {
    image.measurements = kept->measurements;
    return;
  }
  image.measurements = std::make_shared<vision::Measurements>();
  for (Statement rows = snapshot.database.query(
           "SELECT key, numbers FROM main.face_measurements WHERE image_id = ?1 AND signature = ?2",
           image.id, signature);
       rows.step();) {
    image.measurements->by_key[rows.integer(0)] = values_in<float>(rows.blob(1));
  }
  cache.trim(snapshot.budget(Cache::templates_share));
  cache.put(image.id, {signature, image.measurements, image.measurements->by_key.size()},
            usual_bytes);
}

void save_measurements(Database& database, const vision::Image& image) {
  write_measurements(database, image.id, pixels_signature(image), *image.measurements);
}

void save_measurements(Snapshot& snapshot) {
  std::vector<std::pair<int64_t, Cache::CachedMeasurements*>> unsaved;
  snapshot.cache.measurements.for_each([&](int64_t id, Cache::CachedMeasurements& kept) {
    if (kept.saved < kept.measurements->by_key.size()) unsaved.emplace_back(id, &kept);
  });
  if (unsaved.empty()) return;
  Database& database = snapshot.database;
  database.atomically([&] {
    for (const auto& [id, kept] : unsaved) {
      // The image may have gone since, or its id been rolled back and given to another.
      const bool is_current = database.exists("SELECT 1 FROM main.face_images WHERE id = ?1", id) &&
                              pixels_signature(read_image(database, id)) == kept->signature;
      if (is_current) write_measurements(database, id, kept->signature, *kept->measurements);
      kept->saved = kept->measurements->by_key.size();
    }
  });
}

}  // namespace face::store
