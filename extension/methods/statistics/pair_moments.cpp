#include "methods/statistics/pair_moments.h"

#include <algorithm>

#include "methods/statistics/eigenspace.h"

namespace face::methods {
namespace {

// One side's features about their mean over the pairs.
struct Paired {
  Vector mean;
  Matrix centred;
  Matrix covariance;
};

Paired paired(const MatrixView& features, const std::vector<int>& images) {
  Vector shares = Vector::Zero(features.cols());
  for (const int image : images) shares[image] += 1.0 / static_cast<double>(images.size());
  Paired side;
  side.mean = product(features, shares);
  side.centred = features.colwise() - side.mean;
  side.covariance = scatter(side.centred * shares.cwiseSqrt().asDiagonal());
  return side;
}

}  // namespace

PairMoments pair_moments(const MatrixView& gallery, const MatrixView& probe,
                         const GenuinePairs& pairs) {
  const Paired first = paired(gallery, pairs.gallery);
  const Paired second = paired(probe, pairs.probe);
  Matrix partners = Matrix::Zero(probe.rows(), gallery.cols());
  for (Index k = 0; k < pairs.size(); ++k) {
    partners.col(pairs.gallery[k]) += second.centred.col(pairs.probe[k]);
  }
  return {first.mean, second.mean, first.covariance, second.covariance,
          outer_products(first.centred, partners) / static_cast<double>(pairs.size())};
}

const PairMoments& eigenspace_moments(const TrainingSet& training, ViewPair pair) {
  return training.shared(
      [&] {
        return pair_moments(view_eigenspace(training, pair.gallery).coordinates,
                            view_eigenspace(training, pair.probe).coordinates,
                            training.genuine(pair));
      },
      pair.gallery, pair.probe, training.settings.integer("rank"));
}

Setting noise_setting(std::string_view name, double fixed) {
  return number_setting(name, fixed, 0, 1e6, {0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30});
}

double noise_variance(double percent, double total_variance) {
  return std::max(percent, 1e-7) / 100 * total_variance;
}

}  // namespace face::methods
