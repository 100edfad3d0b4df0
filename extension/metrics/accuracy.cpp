#include "metrics/accuracy.h"

#include <cmath>

#include "metrics/rates.h"

namespace face::metrics {
namespace {

uint64_t attempts(const TrialsOfKind& trials) { return trials.size() + trials.failures; }

uint64_t accepted(const TrialsOfKind& trials, double threshold) {
  return trials.size() - count_below(trials.scores, threshold);
}

}  // namespace

std::optional<double> accuracy(const ScoreSet& scores, double threshold) {
  const uint64_t rejected = attempts(scores.impostor) - accepted(scores.impostor, threshold);
  return share(accepted(scores.genuine, threshold) + rejected,
               attempts(scores.genuine) + attempts(scores.impostor));
}

// A best threshold lies just under a genuine score, or above every score.
std::optional<double> most_accurate_threshold(Scores scores) {
  if (!scores.has_both_kinds()) return std::nullopt;
  std::vector<double> best;
  size_t fewest = scores.genuine.size();
  for (size_t rejected = 0; rejected < scores.genuine.size(); ++rejected) {
    const double score = scores.genuine[rejected];
    if (rejected > 0 && score == scores.genuine[rejected - 1]) continue;
    const size_t errors = rejected + scores.impostor.size() - count_below(scores.impostor, score);
    if (errors < fewest) best.clear();
    if (errors <= fewest) best.push_back(score);
    fewest = std::min(fewest, errors);
  }
  if (best.empty()) return HUGE_VAL;
  const double above = best[best.size() / 2];
  return between(score_below(scores, above).value_or(above), above);
}

std::optional<TrueAccepts> tar_at_far(const ScoreSet& scores, double far) {
  const uint64_t allowed = errors_allowed(attempts(scores.impostor), far);
  if (allowed == 0 || !Scores(scores).has_both_kinds()) return std::nullopt;
  const double fmr = std::min(1.0, *share(allowed, scores.impostor.size()));
  const std::optional<double> threshold = threshold_at_fmr(scores, fmr);
  if (!threshold) return {{0, HUGE_VAL, allowed}};
  return {{*share(accepted(scores.genuine, *threshold), attempts(scores.genuine)), *threshold,
           allowed}};
}

}  // namespace face::metrics
