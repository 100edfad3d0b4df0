// A Gaussian for each view, all with one covariance. A mild change of light is lost in a distance
// over so many dimensions, so each ordinary change is also looked for along its own direction. The
// limits come from held-out subjects.
#include "training/references.h"

#include <algorithm>
#include <functional>

#include "algebra/decompose.h"
#include "support/evenly_spaced.h"

namespace face::methods {
namespace {

using vision::Quality;

constexpr auto appearance_rows = static_cast<Index>(Quality::appearance_length);

Vector as_appearance(const float* numbers) {
  return Eigen::VectorXf::Map(numbers, appearance_rows).cast<double>();
}

struct MeasuredPhoto {
  const TrainingImage* source;
  size_t view;
  std::optional<Quality> quality;

  Vector appearance() const { return as_appearance(quality.value().appearance()); }
};

using MeasuredPhotos = std::vector<const MeasuredPhoto*>;

constexpr Index change_count = std::ssize(vision::photo_changes);

// A column for each change: how it moves the appearance of some photos of one view, in all.
Matrix effects_of_changes(std::span<const MeasuredPhoto> view, const Needs& needs) {
  const std::vector<MeasuredPhoto> some = evenly_spaced(view, 12);
  Matrix effects = Matrix::Zero(appearance_rows, change_count);
  for (Index k = 0; k < change_count; ++k) {
    const vision::PhotoChange& change = vision::photo_changes[k];
    // Networks, which read the colour chip, have met them all.
    if (!needs.parts.grey || (change.is_of_brightness && !needs.sees_brightness)) continue;
    for (const MeasuredPhoto& photo : some) {
      effects.col(k) +=
          as_appearance(appearance_after(change, *photo.source->image).data()) - photo.appearance();
    }
  }
  return effects;
}

// The departures at which novelty is 1.
struct Limits {
  double distance = 1;
  Vector along = Vector::Ones(change_count);
};

// `photos` are in order of view.
ReferenceRule fit_appearance(const MeasuredPhotos& photos, std::span<const Matrix> effects,
                             const Limits& limits) {
  constexpr double shrinkage = 0.05;
  constexpr double least_variance = 4e-4;  // so that a change of 2% is never a large one
  const Index count = std::ssize(photos);
  Matrix centred(appearance_rows, count);
  Matrix means(appearance_rows, 0);
  std::vector<size_t> views;
  for (Index first = 0, end = 0; first < count; first = end) {
    for (; end < count && photos[end]->view == photos[first]->view; ++end) {
      centred.col(end) = photos[end]->appearance();
    }
    views.push_back(photos[first]->view);
    auto view = centred.middleCols(first, end - first);
    means.conservativeResize(Eigen::NoChange, means.cols() + 1);
    means.rightCols<1>() = view.rowwise().mean();
    view.colwise() -= means.col(means.cols() - 1);
  }
  Matrix covariance = scatter(centred) * ((1 - shrinkage) / static_cast<double>(count));
  covariance.diagonal() /= 1 - shrinkage;
  const Cholesky factor(limits.distance * add_to_diagonal(covariance, least_variance));
  const Matrix whitening = factor.solve_lower(Matrix::Identity(appearance_rows, appearance_rows));
  const Eigen::MatrixXf whitened = factor.solve_lower(means).cast<float>();
  ReferenceRule rule{.means = {whitened.data(), whitened.data() + whitened.size()}};
  for (Index row = 0; row < appearance_rows; ++row) {
    for (Index column = 0; column <= row; ++column) {
      rule.whitening.push_back(static_cast<float>(whitening(row, column)));
    }
  }
  for (const size_t view : views) {
    const Matrix directions = factor.solve_lower(effects[view]);
    for (Index k = 0; k < change_count; ++k) {
      const Vector scaled =
          directions.col(k).normalized() * std::sqrt(limits.distance) / limits.along[k];
      rule.changes.append_range(scaled);
    }
  }
  return rule;
}

Limits held_out_limits(const MeasuredPhotos& photos, std::span<const Matrix> effects) {
  constexpr int folds = 5;
  std::vector<ReferenceRule::Departure> departures;
  for (int fold = 0; fold < folds; ++fold) {
    MeasuredPhotos held;
    MeasuredPhotos kept;
    for (const MeasuredPhoto* photo : photos) {
      (photo->source->label.subject % folds == fold ? held : kept).push_back(photo);
    }
    if (held.empty() || kept.empty()) continue;
    const ReferenceRule rule = fit_appearance(kept, effects, {});
    for (const MeasuredPhoto* photo : held)
      departures.push_back(rule.departure(photo->quality.value()));
  }
  std::ranges::sort(departures, {}, &ReferenceRule::Departure::distance);
  // The median is steady, where a high centile would follow a few unusual people. That serves only
  // for photos so mixed that many lie beyond twice the median.
  const size_t count = departures.size();
  Limits limits{std::max(
      {2 * departures.at(count / 2).distance, departures.at(count * 85 / 100).distance, 1.0})};
  for (Index k = 0; k < change_count; ++k) {
    double squares = 0;
    for (const auto& departure : departures) squares += departure.along[k] * departure.along[k];
    limits.along[k] = vision::photo_changes[k].deviations *
                      std::sqrt(std::max(squares / static_cast<double>(count), 1.0));
  }
  return limits;
}

}  // namespace

ReferenceRule learn_references(const Population& population, const Needs& needs, Job& job) {
  std::vector<MeasuredPhoto> measured;
  std::vector<size_t> starts;
  for (size_t view = 0; view < population.images.size(); ++view) {
    starts.push_back(measured.size());
    for (const TrainingImage& image : population.images[view]) measured.push_back({&image, view});
  }
  MeasuredPhotos photos(measured.size());
  job.for_each(measured.size(), [&](size_t i) {
    measured[i].quality.emplace(*measured[i].source->image, needs.parts);
    photos[i] = &measured[i];
  });
  std::vector<Matrix> effects(starts.size());
  job.for_each(starts.size(), [&](size_t view) {
    effects[view] = effects_of_changes(
        std::span(measured).subspan(starts[view], population.images[view].size()), needs);
  });
  ReferenceRule rule = fit_appearance(photos, effects, held_out_limits(photos, effects));
  std::vector<Quality> qualities;
  qualities.reserve(measured.size());
  for (const MeasuredPhoto& photo : measured) qualities.push_back(photo.quality.value());
  rule.waive_common_failures(qualities);
  return rule;
}

}  // namespace face::methods
