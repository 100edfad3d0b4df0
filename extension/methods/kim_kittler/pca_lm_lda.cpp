// PCA-LM-LDA (Eq. 1 to 3): an eigenspace for each view, a linear map from the rotated view's to the
// frontal view's, and LDA on the frontal and the mapped faces together.
#include "methods/kim_kittler/discriminant.h"
#include "methods/kim_kittler/recipes.h"
#include "methods/statistics/eigenspace.h"
#include "methods/statistics/pair_moments.h"
#include "methods/statistics/regression.h"

namespace face::methods {
namespace {

// Faces of one view need no map.
PairModel fit_one_view(const TrainingSet& training, int view) {
  const Eigenspace& space = view_eigenspace(training, view);
  const Encoder output = space.encoder.project(
      discriminant_directions(training, identity_scatter(training, {view}, space.coordinates)));
  PairModel model = PairModel::of(negative_squared_distance(output, output));
  model.probe_as_gallery = model.gallery_as_probe = training.input();
  return model;
}

PairModel fit_pca_lm_lda_from_frontal(const TrainingSet& training, ViewPair pair) {
  if (pair.gallery == pair.probe) return fit_one_view(training, pair.gallery);
  const Eigenspace& frontal = view_eigenspace(training, pair.gallery);
  const Eigenspace& rotated = view_eigenspace(training, pair.probe);
  const ViewRegression to_frontal = regress_view(training, pair.probe, pair.gallery);

  Matrix faces(frontal.coordinates.rows(), frontal.coordinates.cols() + rotated.coordinates.cols());
  faces << frontal.coordinates,
      product(to_frontal.weights, rotated.coordinates).colwise() + to_frontal.intercept;
  const Matrix directions = discriminant_directions(
      training, identity_scatter(training, {pair.gallery, pair.probe}, faces));

  PairModel model = PairModel::of(negative_squared_distance(
      frontal.encoder.project(directions), to_frontal.coordinates.project(directions)));
  model.probe_as_gallery = to_frontal.image;
  model.gallery_as_probe = regress_view(training, pair.gallery, pair.probe).image;
  return model;
}

PairModel fit_pca_lm_lda(const TrainingSet& training, ViewPair pair) {
  return fit_frontal_first(training, pair, fit_pca_lm_lda_from_frontal);
}

}  // namespace

Recipe pca_lm_lda() {
  return discriminant_recipe(
      {.name = "pca_lm_lda", .settings = {noise_setting("alpha", 0.3)}, .fit = fit_pca_lm_lda});
}

}  // namespace face::methods
