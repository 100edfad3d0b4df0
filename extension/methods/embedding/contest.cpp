#include "methods/embedding/contest.h"

#include <algorithm>
#include <map>
#include <set>

#include "metrics/rates.h"
#include "metrics/score_set.h"
#include "training/paired_test.h"

namespace face::methods {
namespace {

using SubjectLosses = std::map<int, double>;

// Each trial's share goes to its probe's subject.
SubjectLosses cross_entropy(std::span<const Trial> trials) {
  const Calibration line = fit_calibration(trials).calibration;
  const auto genuine = static_cast<double>(std::ranges::count_if(trials, &Trial::genuine));
  const double impostor = static_cast<double>(trials.size()) - genuine;
  SubjectLosses losses;
  for (const Trial& trial : trials) {
    const double odds_of_error = trial.genuine() ? -line(trial.score) : line(trial.score);
    const double loss =
        std::max(odds_of_error, 0.0) + std::log1p(std::exp(-std::abs(odds_of_error)));
    losses[trial.probe_subject] += loss / (trial.genuine() ? genuine : impostor);
  }
  return losses;
}

// exp(-z) for a genuine trial that lies z standard deviations above the impostors' mean, so that
// the weakest trials count most.
SubjectLosses nearness_to_impostors(std::span<const Trial> trials) {
  std::vector<double> scores;
  for (const Trial& trial : trials) {
    if (!trial.genuine()) scores.push_back(trial.score);
  }
  const auto impostors = Eigen::ArrayXd::Map(scores.data(), std::ssize(scores));
  const double mean = impostors.mean();
  const double deviation = std::sqrt((impostors - mean).square().mean()) + 1e-12;
  SubjectLosses losses;
  for (const Trial& trial : trials) {
    if (trial.genuine()) losses[trial.probe_subject] += std::exp((mean - trial.score) / deviation);
  }
  return losses;
}

// Under 2%, and under two subjects' worth.
bool are_few(double error_rate, std::span<const Trial> trials) {
  std::set<int> subjects;
  for (const Trial& trial : trials) subjects.insert(trial.probe_subject);
  return error_rate < std::min(0.02, 2 / static_cast<double>(subjects.size()));
}

}  // namespace

double equal_error_rate(std::span<const Trial> trials) {
  metrics::ScoreSetBuilder scores;
  for (const Trial& trial : trials) scores.add(trial.score, trial.genuine());
  return metrics::eer(std::move(scores).finish()).value();
}

Contest::Contest(std::span<const Trial> cosine)
    : cosine_(cosine),
      cosine_eer_(equal_error_rate(cosine)),
      errors_are_few_(are_few(cosine_eer_, cosine)) {}

void Contest::enter(Challenger challenger) {
  if (challenger.trials.size() != cosine_.size()) return;
  double cost = 0;
  if (errors_are_few_) {
    for (const auto& [subject, loss] : nearness_to_impostors(challenger.trials)) cost += loss;
  } else {
    cost = fit_calibration(challenger.trials).cost;
  }
  if (cost >= lowest_cost_) return;
  lowest_cost_ = cost;
  best_ = std::move(challenger);
}

const Contest::Challenger* Contest::winner() const {
  if (best_.trials.empty()) return nullptr;
  const double error_rate = equal_error_rate(best_.trials);
  if (errors_are_few_ ? !are_few(error_rate, cosine_) : error_rate >= cosine_eer_) return nullptr;
  const auto losses_of = errors_are_few_ ? nearness_to_impostors : cross_entropy;
  SubjectLosses gains = losses_of(cosine_);
  for (const auto& [subject, loss] : losses_of(best_.trials)) gains[subject] -= loss;
  return gains_surely(gains, 2) ? &best_ : nullptr;
}

}  // namespace face::methods
