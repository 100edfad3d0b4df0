#include "methods/fusion/weights.h"

#include <numeric>
#include <set>
#include <vector>

#include "methods/algebra/decompose.h"

namespace face::methods {
namespace {

// Members' errors are strongly correlated, and few subjects cannot say how. This many subjects for
// each member weigh as much as the assumption that they are independent.
constexpr double prior_subjects = 2;

// Drops the most negative weight until none is left.
Vector solve_not_negative(const Matrix& covariance, const Vector& gap) {
  std::vector<int> active(gap.size());
  std::iota(active.begin(), active.end(), 0);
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

}  // namespace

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
