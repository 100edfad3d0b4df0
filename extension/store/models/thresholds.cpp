#include "store/models/thresholds.h"

#include <cmath>

#include "metrics/rates.h"
#include "store/gallery/gallery.h"

namespace face::store {

namespace {

// For a model that states thresholds at some rates. Between those, they follow the rate's
// logarithm.
std::optional<double> stated_threshold(Database& database, const Model& model, double rate) {
  Statement rows = database.query(
      "SELECT value ->> 0, value ->> 1 FROM main.face_models, json_each(options, '$.thresholds')"
      " WHERE name = ?1 ORDER BY 1 DESC",
      model.name);
  if (!rows.step()) return std::nullopt;
  double higher_rate = rows.real(0);
  double lower_score = rows.real(1);
  if (rate >= higher_rate) return lower_score;
  for (; rows.step(); higher_rate = rows.real(0), lower_score = rows.real(1)) {
    if (rate < rows.real(0)) continue;
    return std::lerp(lower_score, rows.real(1),
                     std::log(rate / higher_rate) / std::log(rows.real(0) / higher_rate));
  }
  throw Error(
      "model {} cannot support a false-match rate of {:g} for each comparison; the lowest it can "
      "is {:g}",
      quote(model.name), rate, higher_rate);
}

}  // namespace

double threshold_for(Database& database, const Model& model, double rate, int64_t comparisons) {
  // rate = 1 - (1 - each)^comparisons, written so that it stays exact for small rates.
  const auto tries = static_cast<double>(comparisons);
  const double each = comparisons > 1 ? -std::expm1(std::log1p(-rate) / tries) : rate;
  if (const auto threshold = stated_threshold(database, model, each)) return *threshold;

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
