// Patch-whole on gradient orientations, one horizontal band of the face at a time.
//
// Turning the head moves a feature sideways but hardly up or down. So a patch is predicted from the
// other image's band at its own height, not from all of that image: there is far less to learn from
// few subjects, and each band has components of its own to spend on it.
#include "methods/statistics/pair_moments.h"
#include "methods/statistics/patch_likelihood.h"
#include "training/recipe.h"
#include "vision/features.h"

namespace face::methods {
namespace {

// From the forehead to the chin, and from cheek to cheek: hair and clothes change between days.
constexpr vision::CropLayout crop{
    .width = 64, .height = 88, .eye_distance = 0.5, .eye_height = 0.33, .turn = 0.1};

// The orientation maps, taken as an image with a cell's bins side by side.
constexpr int map_width = crop.width / vision::orientation_cell * vision::orientation_bins;
constexpr int map_height = crop.height / vision::orientation_cell;

constexpr int band_height = 3;
constexpr int band_stride = 3;
constexpr int patch_width = map_width / 2;
constexpr Index patch_rank = 32;

struct Band {
  Description whole;
  std::vector<Description> patches;
};

std::vector<Band> describe_bands(const TrainingSet& training, int view) {
  std::vector<Band> bands;
  for (const int top : patch_starts(map_height, band_height, band_stride)) {
    const auto describe = [&](int left, int width, Index rank) {
      return principal_components(training, view,
                                  patch_at({left, top, width, band_height}, map_width), rank);
    };
    Band band{describe(0, map_width, training.settings.integer("rank"))};
    for (const int left : patch_starts(map_width, patch_width, patch_width)) {
      band.patches.push_back(describe(left, patch_width, patch_rank));
    }
    bands.push_back(std::move(band));
  }
  return bands;
}

std::vector<Band> with_unit_energy(std::vector<Band> bands, double beta) {
  for (Band& band : bands) {
    band.whole = normalise_energy(band.whole, beta);
    for (Description& patch : band.patches) patch = normalise_energy(patch, beta);
  }
  return bands;
}

const std::vector<Band>& bands_of(const TrainingSet& training, int view) {
  const auto& plain = training.shared([&] { return describe_bands(training, view); }, view);
  if (!training.settings.flag("energy")) return plain;
  const double beta = training.settings.number("beta");
  return training.shared([&] { return with_unit_energy(plain, beta); }, view, beta);
}

Expert forward(const TrainingSet& training, ViewPair pair) {
  const std::vector<Band>& gallery = bands_of(training, pair.gallery);
  const std::vector<Band>& probe = bands_of(training, pair.probe);
  const GenuinePairs genuine = training.genuine(pair);
  Expert terms;
  for (size_t band = 0; band < gallery.size(); ++band) {
    terms.push_back(patches_given_whole(gallery[band].patches, probe[band].whole,
                                        training.views[pair.probe], genuine,
                                        Noise::of(training.settings), training.job));
  }
  return terms;
}

PairModel fit_dense(const TrainingSet& training, ViewPair pair) {
  return {.experts = {in_directions(training.settings, pair,
                                    [&](ViewPair views) { return forward(training, views); })}};
}

}  // namespace

Recipe dense() {
  // Seven bands of 70 components, in two directions, make a template of 982 numbers. The maps
  // already ignore contrast, so there is nothing to tune in it.
  return {.name = "dense",
          .cropping = {.layout = crop,
                       .features = vision::orientation_maps,
                       .cell = vision::orientation_cell,
                       .sees_brightness = false},
          .settings = {flag_setting("energy", true, Tuned::yes), noise_setting("beta", 0.3),
                       noise_setting("alpha", 1), flag_setting("cohort", true, Tuned::yes),
                       direction_setting(), rank_setting(70), points_setting(5),
                       flag_setting("mirror", true), flag_setting("contrast", false)},
          .fit = fit_dense,
          .baselines = {.floor = 0.65},
          .symmetric = is_symmetric};
}

}  // namespace face::methods
