// Operating points, by binary search in the sorted scores.
#include "metrics/rates.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/error.h"

namespace face::metrics {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

size_t errors_allowed(size_t trials, double target) {
  if (!(target >= 0 && target <= 1)) {
    throw Error("the target rate is {}; expected a fraction from 0 to 1", target);
  }
  const auto nearest = static_cast<size_t>(std::round(target * static_cast<double>(trials)));
  return share(nearest, trials) > target ? nearest - 1 : nearest;
}

std::optional<double> share(uint64_t part, uint64_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

size_t count_below(std::span<const double> scores, double threshold) {
  return std::lower_bound(scores.begin(), scores.end(), threshold) - scores.begin();
}

size_t count_up_to(std::span<const double> scores, double threshold) {
  return std::upper_bound(scores.begin(), scores.end(), threshold) - scores.begin();
}

std::optional<double> score_above(Scores scores, double value) {
  std::optional<double> nearest;
  for (const std::span<const double> kind : {scores.genuine, scores.impostor}) {
    const size_t next = count_up_to(kind, value);
    if (next < kind.size()) nearest = std::min(nearest.value_or(infinity), kind[next]);
  }
  return nearest;
}

std::optional<double> score_below(Scores scores, double value) {
  std::optional<double> nearest;
  for (const std::span<const double> kind : {scores.genuine, scores.impostor}) {
    const size_t below = count_below(kind, value);
    if (below > 0) nearest = std::max(nearest.value_or(-infinity), kind[below - 1]);
  }
  return nearest;
}

double between(double lower, double upper) {
  const double middle = std::midpoint(lower, upper);
  return middle > lower ? middle : upper;
}

std::optional<double> fmr(Scores scores, double threshold) {
  const size_t impostors = scores.impostor.size();
  return share(impostors - count_below(scores.impostor, threshold), impostors);
}

std::optional<double> fnmr(Scores scores, double threshold) {
  return share(count_below(scores.genuine, threshold), scores.genuine.size());
}

std::optional<double> hter(Scores scores, double threshold) {
  if (!scores.has_both_kinds()) return std::nullopt;
  return (*fmr(scores, threshold) + *fnmr(scores, threshold)) / 2;
}

std::optional<double> fta(Scores scores) {
  return share(scores.failures, scores.failures + scores.genuine.size() + scores.impostor.size());
}

std::optional<double> threshold_at_fmr(Scores scores, double target) {
  const std::span<const double> impostor = scores.impostor;
  const size_t allowed = errors_allowed(scores.impostor.size(), target);
  if (allowed == 0) return std::nullopt;
  if (allowed == impostor.size()) {
    return std::min(impostor[0], scores.genuine.empty() ? infinity : scores.genuine[0]);
  }
  const double rejected = impostor[impostor.size() - allowed - 1];
  if (rejected == infinity) return std::nullopt;  // no threshold rejects it
  return score_above(scores, rejected).value_or(std::nextafter(rejected, infinity));
}

std::optional<double> fnmr_at_fmr(Scores scores, double target) {
  if (errors_allowed(scores.impostor.size(), target) == 0 || !scores.has_both_kinds())
    return std::nullopt;
  const std::optional<double> threshold = threshold_at_fmr(scores, target);
  return threshold ? fnmr(scores, *threshold) : 1.0;  // only rejecting everything meets the target
}

}  // namespace face::metrics
