// A Gaussian for each view, all with one covariance. Its limit comes from held-out subjects.
#include "training/references.h"

#include <algorithm>
#include <functional>

#include "algebra/decompose.h"

namespace face::methods {
namespace {

using vision::Quality;

constexpr auto appearance_rows = static_cast<Index>(Quality::appearance_length);

struct MeasuredPhoto {
  const TrainingImage* source;
  size_t view;
  std::optional<Quality> quality;

  Vector appearance() const {
    return Eigen::VectorXf::Map(quality.value().appearance(), appearance_rows).cast<double>();
  }
};

using MeasuredPhotos = std::vector<const MeasuredPhoto*>;

// `photos` are in order of view. Novelty is divided by `limit`.
ReferenceRule fit_appearance(const MeasuredPhotos& photos, double limit) {
  constexpr double shrinkage = 0.05;
  constexpr double least_variance = 4e-4;  // so that a change of 2% is never a large one
  const Index count = std::ssize(photos);
  Matrix centred(appearance_rows, count);
  Matrix means(appearance_rows, 0);
  for (Index first = 0, end = 0; first < count; first = end) {
    for (; end < count && photos[end]->view == photos[first]->view; ++end) {
      centred.col(end) = photos[end]->appearance();
    }
    auto view = centred.middleCols(first, end - first);
    means.conservativeResize(Eigen::NoChange, means.cols() + 1);
    means.rightCols<1>() = view.rowwise().mean();
    view.colwise() -= means.col(means.cols() - 1);
  }
  Matrix covariance = scatter(centred) * ((1 - shrinkage) / static_cast<double>(count));
  covariance.diagonal() /= 1 - shrinkage;
  const Cholesky factor(limit * add_to_diagonal(covariance, least_variance));
  const Matrix whitening = factor.solve_lower(Matrix::Identity(appearance_rows, appearance_rows));
  const Eigen::MatrixXf whitened = factor.solve_lower(means).cast<float>();
  ReferenceRule rule{.means = {whitened.data(), whitened.data() + whitened.size()}};
  for (Index row = 0; row < appearance_rows; ++row) {
    for (Index column = 0; column <= row; ++column) {
      rule.whitening.push_back(static_cast<float>(whitening(row, column)));
    }
  }
  return rule;
}

double held_out_limit(const MeasuredPhotos& photos) {
  constexpr int folds = 5;
  std::vector<double> novelties;
  for (int fold = 0; fold < folds; ++fold) {
    MeasuredPhotos held;
    MeasuredPhotos kept;
    for (const MeasuredPhoto* photo : photos) {
      (photo->source->label.subject % folds == fold ? held : kept).push_back(photo);
    }
    if (held.empty() || kept.empty()) continue;
    const ReferenceRule rule = fit_appearance(kept, 1);
    for (const MeasuredPhoto* photo : held) {
      novelties.push_back(rule.novelty(photo->quality.value()).value());
    }
  }
  std::ranges::sort(novelties);
  // The median is steady, where a high centile would follow a few unusual people. That serves only
  // for photos so mixed that many lie beyond twice the median.
  const size_t count = novelties.size();
  return std::max({2 * novelties.at(count / 2), novelties.at(count * 85 / 100), 1.0});
}

}  // namespace

ReferenceRule learn_references(const Population& population, vision::ChipParts parts, Job& job) {
  std::vector<MeasuredPhoto> measured;
  for (size_t view = 0; view < population.images.size(); ++view) {
    for (const TrainingImage& image : population.images[view]) measured.push_back({&image, view});
  }
  MeasuredPhotos photos(measured.size());
  job.for_each(measured.size(), [&](size_t i) {
    measured[i].quality.emplace(*measured[i].source->image, parts);
    photos[i] = &measured[i];
  });
  ReferenceRule rule = fit_appearance(photos, held_out_limit(photos));
  std::vector<Quality> qualities;
  qualities.reserve(measured.size());
  for (const MeasuredPhoto& photo : measured) qualities.push_back(photo.quality.value());
  rule.waive_common_failures(qualities);
  return rule;
}

}  // namespace face::methods
