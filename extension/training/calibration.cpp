#include "training/calibration.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <Eigen/Core>

namespace face::methods {
namespace {

// For standardised scores. Those that say nothing still keep their order.
constexpr double least_slope = 0.01;

class LogisticProblem {
 public:
  explicit LogisticProblem(std::span<const Trial> trials)
      : scores_(trials.size()), targets_(trials.size()), weights_(trials.size()) {
    const auto genuine = static_cast<double>(std::ranges::count_if(trials, &Trial::genuine));
    const double impostor = static_cast<double>(trials.size()) - genuine;
    // Doubting each label a little, after Platt, keeps the slope finite when no scores overlap.
    const double doubt = 1 / (genuine + impostor + 2);
    for (Eigen::Index i = 0; i < scores_.size(); ++i) {
      scores_[i] = trials[i].score;
      targets_[i] = trials[i].genuine() ? 1 - doubt : doubt;
      weights_[i] = 0.5 / (trials[i].genuine() ? genuine : impostor);
    }
    mean_ = (weights_ * scores_).sum();
    const double deviation = std::sqrt((weights_ * (scores_ - mean_).square()).sum());
    deviation_ = deviation > 1e-9 * std::abs(mean_) ? deviation : 1;
    scores_ = (scores_ - mean_) / deviation_;
  }

  double cost(const Calibration& line) const {
    const Eigen::ArrayXd odds = line.slope * scores_ + line.intercept;
    return (weights_ * (odds.max(0) + (-odds.abs()).exp().log1p() - targets_ * odds)).sum();
  }

  Calibration newton_step(const Calibration& line) const {
    const Eigen::ArrayXd posteriors = 1 / (1 + (-line.slope * scores_ - line.intercept).exp());
    const Eigen::ArrayXd errors = weights_ * (targets_ - posteriors);
    const Eigen::ArrayXd curvatures = weights_ * posteriors * (1 - posteriors) + 1e-12;
    const double centre = (curvatures * scores_).sum() / curvatures.sum();
    const double slope = (errors * (scores_ - centre)).sum() /
                         ((curvatures * (scores_ - centre).square()).sum() + 1e-12);
    return {slope, errors.sum() / curvatures.sum() - slope * centre};
  }

  Calibration for_raw_scores(const Calibration& line) const {
    return {line.slope / deviation_, line.intercept - line.slope * mean_ / deviation_};
  }

 private:
  Eigen::ArrayXd scores_;  // standardised
  Eigen::ArrayXd targets_;
  Eigen::ArrayXd weights_;
  double mean_ = 0;
  double deviation_ = 1;
};

}  // namespace

bool has_both_classes(std::span<const Trial> trials) {
  return std::ranges::any_of(trials, &Trial::genuine) &&
         !std::ranges::all_of(trials, &Trial::genuine);
}

CalibrationFit fit_calibration(std::span<const Trial> trials) {
  constexpr int most_attempts = 100;
  const LogisticProblem problem(trials);
  Calibration line{least_slope, 0};
  double cost = problem.cost(line);
  Calibration step = problem.newton_step(line);
  for (int attempt = 0;
       attempt < most_attempts && std::abs(step.slope) + std::abs(step.intercept) > 1e-5;
       ++attempt) {
    const Calibration next{line.slope + step.slope, line.intercept + step.intercept};
    const double next_cost = problem.cost(next);
    if (next.slope >= least_slope && next_cost < cost) {
      line = next;
      cost = next_cost;
      step = problem.newton_step(line);
    } else {
      step = {step.slope / 2, step.intercept / 2};
    }
  }
  return {problem.for_raw_scores(line), cost / std::numbers::ln2};
}

}  // namespace face::methods
