// The viewpoint-transformed method (Section 4.1): synthesise the probe in the gallery's view, then
// measure its distance from the gallery image.
#include "methods/lucey_chen/recipes.h"
#include "methods/lucey_chen/same_view.h"
#include "methods/statistics/eigenspace.h"
#include "methods/statistics/pair_moments.h"
#include "methods/statistics/regression.h"

namespace face::methods {
namespace {

PairModel fit_transformed(const TrainingSet& training, ViewPair pair) {
  const Eigenspace& gallery = view_eigenspace(training, pair.gallery);
  const ViewRegression to_gallery = regress_view(training, pair.probe, pair.gallery);

  // Eq. 7. The synthesised image lies in the gallery's eigenspace, so the rest of the gallery image
  // only adds to its offset, and a template need not hold every pixel.
  Term term = negative_squared_distance(gallery.encoder, to_gallery.coordinates);
  term.gallery.offset = gallery.centred.squared_length().times(-1);

  PairModel model = PairModel::of(term);
  model.probe_as_gallery = to_gallery.image;
  model.gallery_as_probe = regress_view(training, pair.gallery, pair.probe).image;
  return model;
}

}  // namespace

Recipe transformed() {
  return {.name = "transformed",
          .settings = {noise_setting("alpha", 0.3)},
          .fit = fit_transformed,
          .fit_same_view = fit_same_view,
          .symmetric = [](const Settings&) { return false; }};
}

}  // namespace face::methods
