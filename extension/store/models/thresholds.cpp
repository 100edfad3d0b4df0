#include "store/models/thresholds.h"

#include <cmath>

#include "metrics/rates.h"
#include "store/gallery/gallery.h"
#include "store/gallery/strangers.h"

namespace face::store {

namespace {

// A model's threshold or, with a `shortfall`, the highest that it knows of.
struct OwnThreshold {
  double score = -HUGE_VAL;
  std::string shortfall;
};

// For a model that states thresholds at some rates. Between those, they follow the rate's
// logarithm.
std::optional<OwnThreshold> stated_threshold(Database& database, const Model& model, double rate) {
  Statement rows = database.query(
      "SELECT value ->> 0, value ->> 1 FROM main.face_models, json_each(options, '$.thresholds')"
      " WHERE name = ?1 ORDER BY 1 DESC",
      model.name);
  if (!rows.step()) return std::nullopt;
  double higher_rate = rows.real(0);
  double lower_score = rows.real(1);
  if (rate >= higher_rate) return {{lower_score}};
  for (; rows.step(); higher_rate = rows.real(0), lower_score = rows.real(1)) {
    if (rate < rows.real(0)) continue;
    return {{std::lerp(lower_score, rows.real(1),
                       std::log(rate / higher_rate) / std::log(rows.real(0) / higher_rate))}};
  }
  return {{lower_score, fmt::format("model {} cannot support a false-match rate of {:g} for each "
                                    "comparison; the lowest it can is {:g}",
                                    quote(model.name), rate, higher_rate)}};
}

// For an impostor who gets `comparisons` tries, and matches if any of them does.
OwnThreshold own_threshold(Database& database, const Model& model, double rate,
                           int64_t comparisons) {
  // rate = 1 - (1 - each)^comparisons, written so that it stays exact for small rates.
  const auto tries = static_cast<double>(comparisons);
  const double each = comparisons > 1 ? -std::expm1(std::log1p(-rate) / tries) : rate;
  if (const auto threshold = stated_threshold(database, model, each)) return *threshold;

  Statement row = database.query(
      "SELECT scores FROM main.face_models WHERE name = ?1 AND scores IS NOT NULL", model.name);
  if (!row.step()) {
    return {.shortfall = fmt::format("model {} has no held-out scores to set a threshold from; "
                                     "train it, with calibration, on "
                                     "several people who each have several images",
                                     quote(model.name))};
  }
  const metrics::ScoresInBlob stored(row.blob(0));
  const metrics::Scores scores = stored;
  if (const auto threshold = metrics::threshold_at_fmr(scores, each)) return {*threshold};

  const auto count = static_cast<double>(scores.impostor.size());
  return {metrics::threshold_at_fmr(scores, std::min(1.5 / count, 1.0)).value_or(-HUGE_VAL),
          fmt::format("the {} held-out impostor scores of model {} cannot support a false-match "
                      "rate of {:g}{}; the lowest they can is {:.2g}",
                      count, quote(model.name), rate,
                      comparisons > 1 ? fmt::format(" in a gallery of {} images", comparisons) : "",
                      -std::expm1(std::max(tries, 1.0) * std::log1p(-1 / count)))};
}

double gallery_threshold(Snapshot& snapshot, const Model& model, double rate,
                         const std::string& gallery, const Attempt& attempt) {
  Database& database = snapshot.database;
  require_gallery(database, gallery);
  const auto count = [&](std::string_view whose, const auto&... values) {
    return database.integers(fmt::format("SELECT count(*) FROM {}", whose), gallery, values...)
        .front();
  };
  const auto images_of = [&](const std::optional<std::string>& subject) {
    return count(
        "main.face_images CROSS JOIN main.face_enrolments"
        " ON (gallery, image_id) = (?1, id) WHERE subject IS ?2",
        subject);
  };
  const int64_t all = count("main.face_enrolments WHERE gallery = ?1");
  const int64_t compared = attempt.subject ? images_of(attempt.subject) : all;
  const OwnThreshold own = own_threshold(database, model, rate, compared);

  // The gallery's own searches meet every image that has a subject, and this attempt `compared`.
  const double people = -std::log1p(-rate) * static_cast<double>(all - images_of(std::nullopt)) /
                        static_cast<double>(std::max<int64_t>(compared, 1));
  const auto strangers = strangers_in(snapshot, model, gallery, attempt.may_save);
  const std::optional<double> raised = strangers->threshold(people);
  if (own.shortfall.empty() && !(raised && strangers->reaches(people))) return own.score;
  if (!raised) {
    throw NoThreshold("{}. A gallery of {} people or more would set its own", own.shortfall,
                      fewest_strangers);
  }
  return std::max(own.score, *raised);
}

}  // namespace

double threshold_for(Snapshot& snapshot, const Model& model, double rate, const Attempt& attempt) {
  constexpr size_t most_kept = 4096;
  auto& kept = snapshot.cache.thresholds;
  const std::tuple key(attempt.gallery, attempt.subject, model.serial, rate);
  if (const auto found = kept.find(key); found != kept.end()) return found->second;
  if (kept.size() >= most_kept) kept.clear();
  if (attempt.gallery) {
    return kept[key] = gallery_threshold(snapshot, model, rate, *attempt.gallery, attempt);
  }
  const OwnThreshold own = own_threshold(snapshot.database, model, rate, 1);
  if (!own.shortfall.empty()) throw NoThreshold("{}", own.shortfall);
  return kept[key] = own.score;
}

}  // namespace face::store
