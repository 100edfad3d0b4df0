#include "methods/statistics/patch_likelihood.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "algebra/decompose.h"
#include "algebra/pca.h"
#include "methods/statistics/pair_moments.h"
#include "support/error.h"

namespace face::methods {
namespace {

// Ridge regression from the whole, over all genuine pairs. An image in several pairs is one
// weighted case, whose target is the mean of its partners.
class Regression {
 public:
  Regression(const Description& whole, const View& view, const GenuinePairs& pairs, double percent)
      : pairs_(pairs), roots_(Vector::Zero(view.size())) {
    const auto count = static_cast<double>(pairs.size());
    for (const int image : pairs.probe) roots_[image] += 1 / count;
    mean_ = product(whole.values, roots_);
    roots_ = roots_.cwiseSqrt();
    inputs_ = (whole.values.colwise() - mean_) * roots_.asDiagonal();
    gains_ =
        Cholesky(add_to_diagonal(scatter(inputs_), noise_variance(percent, whole.total_variance)))
            .solve(inputs_);

    std::map<int, std::vector<int>> cases;
    for (int image = 0; image < view.size(); ++image) {
      if (roots_[image] > 0) cases[view.labels[image].subject].push_back(image);
    }
    for (auto& [subject, images] : cases) add_subject(std::move(images));
  }

  const Vector& input_mean() const { return mean_; }

  struct Fit {
    Vector mean;     // of the targets
    Matrix weights;  // W
    Matrix errors;   // for each pair, by a fit without its subject
  };

  Fit fit(const Matrix& values) const {
    const auto count = static_cast<double>(pairs_.size());
    const Matrix partners = values(Eigen::all, pairs_.gallery);
    Fit fit{.mean = partners.rowwise().mean()};
    fit.errors = partners.colwise() - fit.mean;
    Matrix targets = Matrix::Zero(values.rows(), roots_.size());
    for (Index k = 0; k < pairs_.size(); ++k) {
      targets.col(pairs_.probe[k]) += fit.errors.col(k) / (count * roots_[pairs_.probe[k]]);
    }
    fit.weights = outer_products(targets, gains_);

    const Matrix residuals = targets - product(fit.weights, inputs_);
    for (const Subject& subject : subjects_) {
      targets(Eigen::all, subject.images) -=
          product(residuals(Eigen::all, subject.images), subject.inflation);
    }
    // `targets` now holds the predictions, still weighted.
    for (Index k = 0; k < pairs_.size(); ++k) {
      fit.errors.col(k) -= targets.col(pairs_.probe[k]) / roots_[pairs_.probe[k]];
    }
    return fit;
  }

 private:
  // Leaving a subject out multiplies its residuals by inverse(I - H), where H is its block of the
  // hat matrix.
  struct Subject {
    std::vector<int> images;
    Matrix inflation;
  };

  void add_subject(std::vector<int> images) {
    const Matrix hat = inner_products(inputs_(Eigen::all, images), gains_(Eigen::all, images)) +
                       scatter(roots_(images));
    subjects_.push_back({std::move(images), Cholesky(add_to_diagonal(-hat, 1)).inverse()});
  }

  const GenuinePairs& pairs_;
  Vector roots_;  // of each image's share of the pairs
  Vector mean_;
  Matrix inputs_;  // centred, and scaled by roots_
  Matrix gains_;   // inverse(inputs inputs' + penalty) inputs
  std::vector<Subject> subjects_;
};

Cholesky noisy_covariance(const Matrix& deviations, double noise) {
  return Cholesky(add_to_diagonal(scatter(deviations) / deviations.cols(), noise));
}

// `source` gives `samples` for the view's training images.
Description describe(const TrainingSet& training, const Encoder& source, Matrix samples,
                     Index rank) {
  training.job.check();
  Pca pca = fit_pca(std::move(samples), rank, training.settings.integer("seed"), &training.job);
  return {source.minus(pca.mean).project(pca.basis), std::move(pca.coordinates),
          std::move(pca.variances), pca.total_variance};
}

}  // namespace

Description principal_components(const TrainingSet& training, int view, const Patch& patch,
                                 Index rank) {
  return describe(training, training.input().select(patch), training.views[view].images(patch),
                  rank);
}

Description principal_components(const TrainingSet& training, int view, Index rank) {
  return describe(training, training.input(), training.views[view].images(), rank);
}

Description normalise_energy(const Description& plain, double beta) {
  if (plain.values.rows() == 0) return plain;
  const Vector shrinkage =
      plain.variances.array() / (plain.variances.array() + beta / 100 * plain.total_variance);
  Matrix values = shrinkage.asDiagonal() * plain.values;
  for (auto column : values.colwise()) column.normalize();
  const Vector mean = values.rowwise().mean();
  values.colwise() -= mean;
  const Vector variances = values.cwiseAbs2().rowwise().mean();
  return {plain.encoder.times(shrinkage).unit_length().minus(mean), values, variances,
          variances.sum()};
}

Term patches_given_whole(const std::vector<Description>& patches, const Description& whole,
                         const View& whole_view, const GenuinePairs& pairs, Noise noise, Job& job) {
  std::vector<Encoder> encoders;
  for (const Description& patch : patches) {
    if (patch.values.rows() > 0) encoders.push_back(patch.encoder);
  }
  if (encoders.empty() || whole.values.rows() == 0) {
    throw Error("the training images of a pose are all alike: there is nothing to learn from");
  }
  const Encoder all = Encoder::concatenate(encoders);
  const Regression regression(whole, whole_view, pairs, noise.whole);

  // Each patch is predicted as B (z, 1). With its precisions G and T, twice its ratio is
  // 2 a' G B (z, 1) - (z, 1)' B' G B (z, 1) - a' (G - T) a + log |G| - log |T|.
  const Index rank = whole.values.rows();
  Matrix predictors(all.length(), rank + 1);  // B, patch under patch
  Matrix weighted(all.length(), rank + 1);    // G B
  std::vector<Encoder> patch_offsets;
  double constant = 0;
  Index row = 0;
  for (const Description& patch : patches) {
    job.check();
    const Index size = patch.values.rows();
    if (size == 0) continue;
    const Regression::Fit fit = regression.fit(patch.values);
    const double variance = noise_variance(noise.patch, patch.total_variance);
    const Cholesky genuine = noisy_covariance(fit.errors, variance);
    const Cholesky total = noisy_covariance(patch.values, variance);
    const Matrix precision = genuine.inverse();
    predictors.middleRows(row, size) << fit.weights,
        fit.mean - product(fit.weights, regression.input_mean());
    weighted.middleRows(row, size) = product(precision, predictors.middleRows(row, size));
    patch_offsets.push_back(patch.encoder.quadratic((total.inverse() - precision) / 2));
    constant += (total.log_determinant() - genuine.log_determinant()) / 2;
    row += size;
  }

  const Matrix curvature = inner_products(predictors, weighted, &job) / -2;
  patch_offsets.push_back(all.project(weighted.col(rank)));
  const Encoder slope = whole.encoder.multiply(curvature.topLeftCorner(rank, rank))
                            .plus(2 * curvature.col(rank).head(rank));
  return {.gallery = {all.project(weighted.leftCols(rank)), Encoder::sum(patch_offsets)},
          .probe = {whole.encoder, slope.dot(whole.encoder)},
          .constant = constant + curvature(rank, rank)};
}

Setting direction_setting() {
  return choice_setting("direction", {"symmetric", "forward", "backward"});
}

bool is_symmetric(const Settings& settings) { return settings.choice("direction") == "symmetric"; }

Expert in_directions(const Settings& settings, ViewPair pair,
                     const std::function<Expert(ViewPair)>& forward) {
  Expert terms = settings.choice("direction") == "backward" ? Expert() : forward(pair);
  if (settings.choice("direction") == "forward") return terms;
  const bool same_again = is_symmetric(settings) && pair.gallery == pair.probe;
  const Expert backward = same_again ? terms : forward({pair.probe, pair.gallery});
  terms.append_range(backward | std::views::transform(reversed));
  return terms;
}

}  // namespace face::methods
