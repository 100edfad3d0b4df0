#include "methods/kim_kittler/discriminant.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "methods/statistics/pair_moments.h"
#include "support/error.h"

namespace face::methods {

Recipe discriminant_recipe(Recipe recipe, bool mirror) {
  recipe.cropping = {kim_kittler_crop};
  recipe.identifies = true;
  // There the distances are small, and baselines would move a face more than its own likeness does.
  recipe.baselines.floor_within_view.reset();
  recipe.settings.insert(recipe.settings.begin(), noise_setting("beta", 0.03));
  recipe.settings.push_back(integer_setting("dimensions", 32, 1, 1024, {16, 32, 64, 128}));
  // Last, since the other settings must suit the number of classes before it can be judged.
  recipe.settings.push_back(flag_setting("mirror", mirror, Tuned::yes));
  recipe.settings.push_back(points_setting(2));
  return recipe;
}

std::vector<int> all_views(const TrainingSet& training) {
  std::vector<int> views(training.views.size());
  std::ranges::iota(views, 0);
  return views;
}

Matrix images_of(const TrainingSet& training, const std::vector<int>& views) {
  Index count = 0;
  for (const int view : views) count += training.views[view].size();
  Matrix images(training.input().length(), count);
  Index done = 0;
  for (const int view : views) {
    training.job.check();
    images.middleCols(done, training.views[view].size()) = training.views[view].images();
    done += training.views[view].size();
  }
  return images;
}

ClassScatter identity_scatter(const TrainingSet& training, const std::vector<int>& views,
                              const MatrixView& features) {
  // Mirrored or disturbed, one photo would pass for several people.
  const std::vector<Label>& first = training.views[views.front()].labels;
  if (std::ranges::count(first, first.front().photo, &Label::photo) == std::ssize(first)) {
    throw Error("the training images of a pose are all alike: they are copies of one photo");
  }
  std::vector<int> identities;
  for (const int view : views) {
    for (const Label& label : training.views[view].labels) identities.push_back(label.identity);
  }
  return class_scatter(features, identities, &training.job);
}

Matrix discriminant_directions(const TrainingSet& training, const ClassScatter& scatter) {
  if (scatter.spread.squaredNorm() <= negligible_variance) {
    throw Error("the training subjects all look alike: expected photos of different faces");
  }
  const Settings& settings = training.settings;
  return fit_lda(scatter, noise_variance(settings.number("beta"), scatter.total_variance()),
                 std::min(settings.integer("dimensions"), settings.integer("rank")), &training.job);
}

PairModel fit_frontal_first(const TrainingSet& training, ViewPair pair, decltype(Recipe::fit) fit) {
  const auto rotation = [&](int view) {
    const vision::Angles& angles = training.views[view].angles;
    return std::pair(std::hypot(angles.yaw, angles.pitch), view);
  };
  if (rotation(pair.gallery) <= rotation(pair.probe)) return fit(training, pair);

  PairModel model = fit(training, {pair.probe, pair.gallery});
  for (Expert& expert : model.experts) {
    for (Term& term : expert) term = reversed(term);
  }
  std::swap(model.probe_as_gallery, model.gallery_as_probe);
  return model;
}

}  // namespace face::methods
