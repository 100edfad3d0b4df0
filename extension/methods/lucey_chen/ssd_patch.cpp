#include "methods/lucey_chen/ssd_patch.h"

#include <cmath>

#include "methods/statistics/pair_moments.h"

namespace face::methods {
namespace {

// Impostor pairs grow as the square of a view, so they come from about this many of its images.
constexpr Index impostor_images = 256;

struct Gaussian {
  double mean = 0;
  double variance = 0;
};

Gaussian fit_gaussian(const std::vector<double>& values) {
  if (values.empty()) return {};
  const auto samples = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
  const double mean = samples.mean();
  return {mean, (samples - mean).square().mean()};
}

struct PatchDistances {
  Vector centre;  // near both views' patches
  Gaussian genuine;
  Gaussian impostor;
};

PatchDistances measure(const TrainingSet& training, ViewPair pair, const Patch& patch) {
  const View& gallery_view = training.views[pair.gallery];
  const View& probe_view = training.views[pair.probe];
  const Matrix gallery = gallery_view.images(patch);
  const Matrix probe = probe_view.images(patch);
  const auto ssd = [&](Index g, Index p) { return (gallery.col(g) - probe.col(p)).squaredNorm(); };

  const GenuinePairs pairs = training.genuine(pair);
  std::vector<double> genuine(pairs.size());
  for (Index k = 0; k < pairs.size(); ++k) genuine[k] = ssd(pairs.gallery[k], pairs.probe[k]);

  std::vector<double> impostor;
  for (Index g = 0; g < gallery.cols(); g += 1 + gallery.cols() / impostor_images) {
    for (Index p = 0; p < probe.cols(); p += 1 + probe.cols() / impostor_images) {
      if (gallery_view.labels[g].subject != probe_view.labels[p].subject) {
        impostor.push_back(ssd(g, p));
      }
    }
  }
  return {(gallery.rowwise().mean() + probe.rowwise().mean()) / 2, fit_gaussian(genuine),
          fit_gaussian(impostor)};
}

// log N(-s; mean, variance + noise) as a polynomial in s, without the constant that all share.
Eigen::Array3d log_density(Gaussian gaussian, double noise) {
  const double variance = gaussian.variance + noise;
  return {-(gaussian.mean * gaussian.mean / variance + std::log(variance)) / 2,
          -gaussian.mean / variance, -0.5 / variance};
}

}  // namespace

std::optional<Term> ssd_ratio(const TrainingSet& training, ViewPair pair, const Patch& patch) {
  const PatchDistances& distances =
      training.shared([&] { return measure(training, pair, patch); }, pair.gallery, pair.probe,
                      patch.front(), patch.size());
  if (distances.impostor.variance <= negligible_variance) return std::nullopt;

  const Encoder pixels = training.input().select(patch).minus(distances.centre);
  const double noise =
      noise_variance(training.settings.number("beta"), distances.impostor.variance);
  const Eigen::Array3d ratio =
      log_density(distances.genuine, noise) - log_density(distances.impostor, noise);
  Term term = negative_squared_distance(pixels, pixels);
  term.curve = {ratio[0], ratio[1], ratio[2]};
  return term;
}

}  // namespace face::methods
