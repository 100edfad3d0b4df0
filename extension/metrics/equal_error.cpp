// Finds where FNMR reaches FMR by binary search, and reads each kind of EER off that crossing.
#include "metrics/equal_error.h"

#include <algorithm>
#include <limits>

#include "metrics/rates.h"

namespace face::metrics {
namespace {

Tally scores_up_to(Scores scores, double score) {
  return {count_up_to(scores.genuine, score), count_up_to(scores.impostor, score)};
}

Crossing crossing_at(Scores scores, double score) {
  return {.before = {count_below(scores.genuine, score), count_below(scores.impostor, score)},
          .after = scores_up_to(scores, score),
          .all = all_scores(scores)};
}

double mean_error(Tally rejected, Tally all) {
  return (static_cast<double>(rejected.genuine) / all.genuine +
          static_cast<double>(all.impostor - rejected.impostor) / all.impostor) /
         2;
}

}  // namespace

double Crossing::interpolated() const {
  // Of the line's two ends, each weighs as much as the other's imbalance.
  const auto short_by = static_cast<double>(-imbalance(before, all));
  const auto over_by = static_cast<double>(imbalance(after, all));
  return (over_by * before.genuine + short_by * after.genuine) /
         ((short_by + over_by) * all.genuine);
}

double crossing_score(Scores scores) {
  const auto falls_short = [&](double score) {
    return imbalance(scores_up_to(scores, score), all_scores(scores)) < 0;
  };
  double lowest = std::numeric_limits<double>::infinity();
  for (const std::span<const double> kind : {scores.genuine, scores.impostor}) {
    const auto first = std::partition_point(kind.begin(), kind.end(), falls_short);
    if (first != kind.end()) lowest = std::min(lowest, *first);
  }
  return lowest;
}

std::optional<double> eer(Scores scores) {
  if (!scores.has_both_kinds()) return std::nullopt;
  return crossing_at(scores, crossing_score(scores)).interpolated();
}

std::optional<double> eer_threshold(Scores scores) {
  if (!scores.has_both_kinds()) return std::nullopt;
  const double score = crossing_score(scores);
  const auto [before, after, all] = crossing_at(scores, score);
  const std::optional<double> above = score_above(scores, score);
  if (above && imbalance(after, all) <= -imbalance(before, all)) return between(score, *above);
  const std::optional<double> below = score_below(scores, score);
  return below ? between(*below, score) : score;
}

std::optional<double> eer_nearest(Scores scores) {
  const std::optional<double> threshold = eer_threshold(scores);
  return threshold ? hter(scores, *threshold) : std::nullopt;
}

std::optional<double> eer_fvc(Scores scores) {
  if (!scores.has_both_kinds()) return std::nullopt;
  const auto [before, after, all] = crossing_at(scores, crossing_score(scores));
  if (imbalance(after, all) == 0) return mean_error(after, all);
  return std::min(mean_error(before, all), mean_error(after, all));
}

}  // namespace face::metrics
