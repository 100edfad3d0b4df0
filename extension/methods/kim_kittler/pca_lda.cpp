// The paper's baseline, Fisherfaces: one PCA and one LDA for the images of all views.
#include "methods/kim_kittler/discriminant.h"
#include "methods/kim_kittler/recipes.h"
#include "methods/statistics/eigenspace.h"

namespace face::methods {
namespace {

struct Eigenfeatures {
  Encoder encoder;
  ClassScatter scatter;
};

Eigenfeatures eigenfeatures(const TrainingSet& training) {
  const std::vector<int> views = all_views(training);
  const Eigenspace space =
      fit_eigenspace(training, images_of(training, views), training.settings.integer("rank"));
  return {space.encoder, identity_scatter(training, views, space.coordinates)};
}

PairModel fit_pca_lda(const TrainingSet& training, ViewPair /*pair*/) {
  const Settings& settings = training.settings;
  const Eigenfeatures& features =
      training.shared([&] { return eigenfeatures(training); }, settings.integer("rank"));
  const Encoder& output = training.shared(
      [&] { return features.encoder.project(discriminant_directions(training, features.scatter)); },
      settings.integer("rank"), settings.number("beta"), settings.integer("dimensions"));
  return PairModel::of(negative_squared_distance(output, output));
}

}  // namespace

Recipe pca_lda() {
  return discriminant_recipe({.name = "pca_lda",
                              .settings = {rank_setting(128, {64, 128, 256})},
                              .fit = fit_pca_lda,
                              .pools_views = true},
                             /*mirror=*/false);
}

}  // namespace face::methods
