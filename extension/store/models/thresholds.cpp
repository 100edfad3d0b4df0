#include "store/models/thresholds.h"

#include <cmath>

#include "metrics/rates.h"
#include "store/gallery/gallery.h"

namespace face::store {

double threshold_for(Database& database, const Model& model, double rate, int64_t comparisons) {
  Statement row = database.query(
      "SELECT scores FROM main.face_models WHERE name = ?1 AND scores IS NOT NULL", model.name);
  if (!row.step()) {
    throw Error(
        "model {} has no held-out scores to set a threshold from; train it, with calibration, on "
        "several people who each have several images",
        quote(model.name));
  }
  const metrics::ScoresInBlob stored(row.blob(0));
  const metrics::Scores scores = stored;
  // rate = 1 - (1 - each)^comparisons, written so that it stays exact for small rates.
  const auto tries = static_cast<double>(comparisons);
  const double each = comparisons > 1 ? -std::expm1(std::log1p(-rate) / tries) : rate;
  if (const auto threshold = metrics::threshold_at_fmr(scores, each)) return *threshold;

  const double lowest =
      -std::expm1(tries * std::log1p(-1 / static_cast<double>(scores.impostor.size())));
  throw Error(
      "the {} held-out impostor scores of model {} cannot support a false-match rate of {:g}{}; "
      "the lowest they can is {:.2g}",
      scores.impostor.size(), quote(model.name), rate,
      comparisons > 1 ? fmt::format(" in a gallery of {} images", comparisons) : "", lowest);
}

int64_t gallery_size(Database& database, std::string_view gallery) {
  require_gallery(database, gallery);
  return database.integers("SELECT count(*) FROM main.face_enrolments WHERE gallery = ?1", gallery)
      .front();
}

}  // namespace face::store
