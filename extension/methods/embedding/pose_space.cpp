#include "methods/embedding/pose_space.h"

#include <algorithm>

#include "algebra/decompose.h"
#include "algebra/pca.h"
#include "methods/statistics/pair_moments.h"

namespace face::methods {
namespace {

constexpr Index most_pca_samples = 3000;
// Keeps the likelihood ratio finite where a subject's vectors are all alike.
constexpr double highest_correlation = 0.99;

// The log-likelihood ratio of centred vectors x and y, with coordinates u and v, less a constant:
// cosine_weight x' y + u' cross v + u' gallery u + v' probe v.
struct Forms {
  double cosine_weight = 0;
  Matrix cross;
  Matrix gallery;
  Matrix probe;
};

// `correlation` is the mean of x' y over genuine pairs.
Forms fit_forms(const PairMoments& moments, double correlation, Index dimensions,
                double shrinkage) {
  const Index rank = moments.cross.rows();
  const double kept = 1 - shrinkage;
  const double prior_variance = shrinkage / static_cast<double>(dimensions);
  const double prior_covariance =
      std::clamp(correlation, 0.0, highest_correlation) * prior_variance;

  const Matrix gallery = add_to_diagonal(kept * moments.gallery, prior_variance);
  const Matrix probe = add_to_diagonal(kept * moments.probe, prior_variance);
  const Matrix cross = add_to_diagonal(kept * moments.cross, prior_covariance);
  Matrix joint(2 * rank, 2 * rank);
  joint << gallery, cross, cross.transpose(), probe;
  const Matrix precision = Cholesky(joint).inverse();

  // Outside the components, each dimension adds weight (x y - r (x^2 + y^2) / 2).
  double weight = 0;
  double r = 0;
  if (const auto outside = static_cast<double>(dimensions - rank); outside > 0) {
    const double left = std::max(0.0, 1 - (moments.gallery.trace() + moments.probe.trace()) / 2);
    const double variance = prior_variance + kept * left / outside;
    const double covariance =
        prior_covariance + kept * (correlation - moments.cross.trace()) / outside;
    r = std::clamp(covariance / variance, 0.0, highest_correlation);
    weight = r / (variance * (1 - r * r));
  }
  // That sum is the one over all dimensions, in which x^2 adds up to 1, less the one inside.
  const auto own_form = [&](const Matrix& covariance, Index start) {
    const Matrix form = Cholesky(covariance).inverse() - precision.block(start, start, rank, rank);
    return add_to_diagonal(form / 2, weight * r / 2);
  };
  return {weight, add_to_diagonal(-precision.topRightCorner(rank, rank), -weight),
          own_form(gallery, 0), own_form(probe, rank)};
}

Matrix evenly_drawn(const std::vector<const Matrix*>& parts) {
  Index total = 0;
  for (const Matrix* part : parts) total += part->cols();
  const Index stride = 1 + (total - 1) / most_pca_samples;
  Matrix drawn(parts.front()->rows(), 1 + (total - 1) / stride);
  Index seen = 0;
  for (const Matrix* part : parts) {
    for (Index i = 0; i < part->cols(); ++i, ++seen) {
      if (seen % stride == 0) drawn.col(seen / stride) = part->col(i);
    }
  }
  return drawn;
}

}  // namespace

PairModel cosine_model(Index dimensions) {
  const Encoder unit = Encoder::input(dimensions);
  return PairModel::of({.gallery = {unit}, .probe = {unit}});
}

PoseSpace::PoseSpace(std::span<const View> views, Index rank, uint64_t seed, Job& job)
    : views_(views), spaces_(views.size()) {
  const Index dimensions = views.front().store->rows();
  const Encoder unit = Encoder::input(dimensions);
  std::vector<const Matrix*> all;
  for (size_t view = 0; view < views.size(); ++view) {
    const Matrix images = views[view].images();
    Space& space = spaces_[view];
    space.centred = unit.minus(images.rowwise().mean()).unit_length();
    space.centred_images = space.centred.apply(images);
    all.push_back(&space.centred_images);
  }

  const Matrix basis = fit_pca(evenly_drawn(all), rank, seed, &job).basis;
  if (basis.cols() == 0) return;
  const Encoder to_coordinates = Encoder::input(dimensions).project(basis);
  from_coordinates_ = Encoder::input(basis.cols()).multiply(basis);
  for (Space& space : spaces_) {
    space.coordinates = space.centred.then(to_coordinates);
    space.image_coordinates = inner_products(basis, space.centred_images, &job);
  }
}

PairModel PoseSpace::fit(ViewPair pair, double shrinkage) const {
  const Space& gallery = spaces_[pair.gallery];
  const Space& probe = spaces_[pair.probe];
  const GenuinePairs genuine = genuine_pairs(views_[pair.gallery], views_[pair.probe]);
  if (genuine.size() == 0 || !from_coordinates_) return cosine_model(gallery.centred.length());

  double correlation = 0;
  for (Index k = 0; k < genuine.size(); ++k) {
    correlation += gallery.centred_images.col(genuine.gallery[k])
                       .dot(probe.centred_images.col(genuine.probe[k]));
  }
  correlation /= static_cast<double>(genuine.size());
  const PairMoments moments =
      pair_moments(gallery.image_coordinates, probe.image_coordinates, genuine);

  const Forms forms = fit_forms(moments, correlation, gallery.centred.length(), shrinkage);
  const Encoder& u = gallery.coordinates;
  const Encoder vector = Encoder::sum(
      {gallery.centred.times(forms.cosine_weight), u.project(forms.cross).then(from_coordinates_)});
  return PairModel::of({.gallery = {vector, u.quadratic(forms.gallery)},
                        .probe = {probe.centred, probe.coordinates.quadratic(forms.probe)}});
}

}  // namespace face::methods
