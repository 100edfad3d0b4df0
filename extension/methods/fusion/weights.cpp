#include "methods/fusion/weights.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "algebra/decompose.h"

namespace face::methods {
namespace {

// Members' errors are strongly correlated, and few subjects cannot say how. This many subjects for
// each member weigh as much as the assumption that they are independent.
constexpr double prior_subjects = 6;

// Drops the most negative weight until none is left.
Vector solve_not_negative(const Matrix& covariance, const Vector& gap) {
  std::vector<int> active(gap.size());
  std::ranges::iota(active, 0);
  Vector weights = Vector::Zero(gap.size());
  while (!active.empty()) {
    const Vector solution = Cholesky(covariance(active, active)).solve(gap(active));
    Index worst = 0;
    if (solution.minCoeff(&worst) >= 0) {
      weights(active) = solution;
      break;
    }
    active.erase(active.begin() + worst);
  }
  return weights;
}

Matrix confidences_of(const Combiner& combiner, Matrix scores) {
  for (Index member = 0; member < scores.rows(); ++member) {
    const Calibration& line = combiner.inputs[member].confidence;
    scores.row(member) = line.slope * scores.row(member).array() + line.intercept;
  }
  return scores;
}

}  // namespace

Combiner fit_combiner(uint8_t choice, std::span<const double> weights, const Evidence& evidence) {
  Combiner combiner{choice};
  for (const auto scores : evidence.scores.rowwise()) {
    const double range = scores.maxCoeff() - scores.minCoeff();
    combiner.inputs.push_back(
        {range > 1e-9 ? Calibration{1 / range, -scores.minCoeff() / range} : Calibration{0, 0.5}});
  }
  if (Combiner::choices.at(choice).name != "weighted") return combiner;
  const Vector chosen =
      weights.empty() ? learn_weights(confidences_of(combiner, evidence.scores), evidence.trials)
                      : Vector::Map(weights.data(), std::ssize(weights));
  for (Index member = 0; member < chosen.size(); ++member) {
    combiner.inputs[member].weight = chosen[member] / chosen.sum();
  }
  return combiner;
}

std::vector<Trial> combined_trials(const Combiner& combiner, const Evidence& evidence) {
  std::vector<Trial> trials = evidence.trials;
  for (Index i = 0; i < std::ssize(trials); ++i) {
    trials[i].score = combiner({evidence.scores.col(i).data(), combiner.inputs.size()});
  }
  return trials;
}

std::vector<Trial> held_out_trials(const Combiner& combiner, const Evidence& evidence,
                                   std::span<const Fold> folds, size_t fold) {
  // About their means, so that other weights do not also shift the score.
  Matrix confidences = confidences_of(combiner, evidence.scores);
  confidences.colwise() -= Vector(confidences.rowwise().mean());
  const Vector mean_scores = evidence.scores.rowwise().mean();
  const double mean = combiner({mean_scores.data(), combiner.inputs.size()});

  std::vector<int> columns;
  std::vector<Trial> training;
  std::vector<int> tested;
  for (int i = 0; i < std::ssize(evidence.trials); ++i) {
    const Trial& trial = evidence.trials[i];
    const auto holds_out = [&](const Fold& some) {
      return some[trial.gallery_subject] && some[trial.probe_subject];
    };
    if (!folds[fold][trial.gallery_subject] && !folds[fold][trial.probe_subject]) {
      columns.push_back(i);
      training.push_back(trial);
    } else if (holds_out(folds[fold]) && std::ranges::none_of(folds.first(fold), holds_out)) {
      tested.push_back(i);
    }
  }
  const Vector weights = learn_weights(confidences(Eigen::all, columns), training);
  std::vector<Trial> trials;
  for (const int i : tested)
    trials.emplace_back(evidence.trials[i]).score = mean + weights.dot(confidences.col(i));
  return trials;
}

Vector learn_weights(const MatrixView& confidences, std::span<const Trial> trials) {
  const Index members = confidences.rows();
  Vector equal = Vector::Constant(members, 1.0 / static_cast<double>(members));
  if (!has_both_classes(trials)) return equal;

  Vector gap = Vector::Zero(members);
  Matrix covariance = Matrix::Zero(members, members);
  std::set<int> subjects;
  for (const bool genuine : {true, false}) {
    std::vector<int> columns;
    for (int i = 0; i < std::ssize(trials); ++i) {
      if (trials[i].genuine() != genuine) continue;
      columns.push_back(i);
      if (genuine) subjects.insert(trials[i].probe_subject);
    }
    const Matrix own = confidences(Eigen::all, columns);
    const Vector mean = own.rowwise().mean();
    gap += genuine ? mean : -mean;
    covariance += scatter(own.colwise() - mean) / static_cast<double>(own.cols());
  }

  constexpr double least_variance = 1e-9;  // for a member whose scores are all alike
  const double ridge =
      prior_subjects * static_cast<double>(members) / static_cast<double>(subjects.size());
  covariance.diagonal().array() = covariance.diagonal().array() * (1 + ridge) + least_variance;
  const Vector weights = solve_not_negative(covariance, gap);
  return weights.sum() > 0 ? weights / weights.sum() : equal;
}

}  // namespace face::methods
