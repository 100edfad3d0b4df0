#include "methods/embedding/contest.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "metrics/score_set.h"

namespace face::methods {
namespace {

constexpr double standard_errors = 2;

// Adds `sign` times each trial's share of the cross-entropy to its probe's subject.
void add_losses(std::span<const Trial> trials, double sign, std::map<int, double>& losses) {
  const Calibration line = fit_calibration(trials).calibration;
  const auto genuine = static_cast<double>(std::ranges::count_if(trials, &Trial::genuine));
  const double impostor = static_cast<double>(trials.size()) - genuine;
  for (const Trial& trial : trials) {
    const double odds_of_error = trial.genuine() ? -line(trial.score) : line(trial.score);
    const double loss =
        std::max(odds_of_error, 0.0) + std::log1p(std::exp(-std::abs(odds_of_error)));
    losses[trial.probe_subject] += sign * loss / (trial.genuine() ? genuine : impostor);
  }
}

// A paired test over subjects, since one subject's trials are far from independent.
bool gains_surely(std::span<const Trial> cosine, std::span<const Trial> candidate) {
  std::map<int, double> gains;
  add_losses(cosine, 1, gains);
  add_losses(candidate, -1, gains);
  double sum = 0;
  double squares = 0;
  for (const auto& [subject, gain] : gains) {
    sum += gain;
    squares += gain * gain;
  }
  const auto count = static_cast<double>(gains.size());
  const double variance = std::max(0.0, squares - sum * sum / count) / (count - 1);
  return sum > standard_errors * std::sqrt(count * variance);
}

}  // namespace

double equal_error_rate(std::span<const Trial> trials) {
  metrics::ScoreSetBuilder scores;
  for (const Trial& trial : trials) scores.add(trial.score, trial.genuine());
  return metrics::eer(std::move(scores).finish()).value();
}

std::optional<size_t> winner_over_cosine(std::span<const Trial> cosine,
                                         std::span<const std::vector<Trial>> candidates) {
  std::vector<double> costs;
  for (const auto& trials : candidates) costs.push_back(fit_calibration(trials).cost);
  const size_t best = std::ranges::min_element(costs) - costs.begin();
  const bool wins = equal_error_rate(candidates[best]) < equal_error_rate(cosine) &&
                    gains_surely(cosine, candidates[best]);
  return wins ? std::optional(best) : std::nullopt;
}

}  // namespace face::methods
