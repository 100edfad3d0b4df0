// Lucey & Chen's patch-whole verifier (Section 6.2): every patch of one image is modelled together
// with the whole of the other, so that the two need not be aligned.
#include "methods/lucey_chen/same_view.h"
#include "methods/statistics/pair_moments.h"
#include "methods/statistics/patch_likelihood.h"
#include "methods/statistics/patches.h"
#include "training/recipe.h"

namespace face::methods {
namespace {

// Components kept of each patch. The rest drown in the noise that its covariances are given.
constexpr Index patch_rank = 40;

// Raw scores fall so steeply that only the very closest training images say anything of a face, and
// that a low baseline is a large gain.
constexpr Baselines baselines{.one_in = 20, .floor = 0.3};

const Description& whole_of(const TrainingSet& training, int view) {
  const Description& plain = training.shared(
      [&] { return principal_components(training, view, training.settings.integer("rank")); },
      view);
  if (!training.settings.flag("energy")) return plain;
  const double beta = training.settings.number("beta");
  return training.shared([&] { return normalise_energy(plain, beta); }, view, beta);
}

const std::vector<Description>& patches_of_size(const TrainingSet& training, int view, int size) {
  const auto describe = [&] {
    std::vector<Description> patches;
    for (const Patch& patch :
         patch_grid(lucey_chen_crop.width, lucey_chen_crop.height, size, size)) {
      patches.push_back(principal_components(training, view, patch, patch_rank));
    }
    return patches;
  };
  const std::vector<Description>& plain = training.shared(describe, view, size);
  if (!training.settings.flag("energy")) return plain;

  const double beta = training.settings.number("beta");
  const auto normalise = [&] {
    std::vector<Description> patches = plain;
    for (Description& patch : patches) patch = normalise_energy(patch, beta);
    return patches;
  };
  return training.shared(normalise, view, size, beta);
}

// Eq. 17, with the patches in the pair's gallery view.
Term forward(const TrainingSet& training, ViewPair pair, const std::vector<int>& sizes) {
  std::vector<Description> patches;
  for (const int size : sizes) {
    const std::vector<Description>& some = patches_of_size(training, pair.gallery, size);
    patches.append_range(some);
  }
  return patches_given_whole(patches, whole_of(training, pair.probe), training.views[pair.probe],
                             training.genuine(pair), Noise::of(training.settings), training.job);
}

Expert expert(const TrainingSet& training, ViewPair pair, const std::vector<int>& sizes) {
  return in_directions(training.settings, pair,
                       [&](ViewPair views) { return Expert{forward(training, views, sizes)}; });
}

PairModel fit_patch_whole(const TrainingSet& training, ViewPair pair) {
  const std::vector<int> sizes = training.settings.integers("patch_sizes");
  PairModel model{.rule = training.settings.rule()};
  // Eq. 20 adds all patches alike, so their sizes can share one vector.
  if (model.rule == Rule::total) return {.experts = {expert(training, pair, sizes)}};
  for (const int size : sizes) model.experts.push_back(expert(training, pair, {size}));
  return model;
}

}  // namespace

Recipe patch_whole() {
  return {.name = "patch_whole",
          .settings = {flag_setting("energy", false, Tuned::yes), noise_setting("beta", 0.3),
                       noise_setting("alpha", 0.3), patch_sizes_setting({16, 20}),
                       direction_setting(), rule_setting()},
          .fit = fit_patch_whole,
          .fit_same_view = fit_same_view,
          .baselines = baselines,
          .symmetric = is_symmetric};
}

}  // namespace face::methods
