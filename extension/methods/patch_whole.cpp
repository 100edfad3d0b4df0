// Lucey & Chen's patch-whole verifier (Section 6.2): every patch of one image is modelled together
// with the whole of the other, so that the two need not be aligned.
#include "methods/framework/patches.h"
#include "methods/framework/recipe.h"
#include "methods/patch_likelihood.h"

namespace face::methods {
namespace {

// Components kept of each patch. The rest drown in the noise that its covariances are given.
constexpr Index patch_rank = 40;

// Eq. 14, then unit length (Section 6.2.2).
Description normalise_energy(const Description& plain, double beta) {
  if (plain.values.rows() == 0) return plain;
  const Vector shrinkage =
      plain.variances.array() / (plain.variances.array() + beta / 100 * plain.total_variance);
  Matrix values = shrinkage.asDiagonal() * plain.values;
  for (auto column : values.colwise()) column.normalize();
  const Vector mean = values.rowwise().mean();
  values.colwise() -= mean;
  const Vector variances = values.cwiseAbs2().rowwise().mean();
  return {plain.encoder.times(shrinkage).unit_length().minus(mean), values, variances,
          variances.sum()};
}

const Description& whole_of(const Training& training, int view) {
  const Description& plain = training.shared(
      [&] {
        return principal_components(training.input(), training.views[view].images(),
                                    training.settings.integer("rank"), training);
      },
      view);
  if (!training.settings.flag("energy")) return plain;
  const double beta = training.settings.number("beta");
  return training.shared([&] { return normalise_energy(plain, beta); }, view, beta);
}

const std::vector<Description>& patches_of_size(const Training& training, int view, int size) {
  const auto describe = [&] {
    std::vector<Description> patches;
    for (const Patch& patch :
         patch_grid(lucey_chen_crop.width, lucey_chen_crop.height, size, size)) {
      training.job.check();
      patches.push_back(principal_components(training.input().select(patch),
                                             training.views[view].images(patch), patch_rank,
                                             training));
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
Term forward(const Training& training, ViewPair pair, const std::vector<int>& sizes) {
  std::vector<Description> patches;
  for (const int size : sizes) {
    const std::vector<Description>& some = patches_of_size(training, pair.gallery, size);
    patches.insert(patches.end(), some.begin(), some.end());
  }
  const Noise noise{training.settings.number("beta"), training.settings.number("alpha")};
  return patches_given_whole(patches, whole_of(training, pair.probe), training.views[pair.probe],
                             training.genuine(pair), noise, training.job);
}

// Eq. 19.
Expert expert(const Training& training, ViewPair pair, const std::vector<int>& sizes) {
  const std::string direction = training.settings.choice("direction");
  Expert terms;
  if (direction != "backward") terms.push_back(forward(training, pair, sizes));
  if (direction == "forward") return terms;
  const bool same_again = direction == "symmetric" && pair.gallery == pair.probe;
  terms.push_back(
      reversed(same_again ? terms.front() : forward(training, {pair.probe, pair.gallery}, sizes)));
  return terms;
}

PairModel fit(const Training& training, ViewPair pair) {
  const std::vector<int> sizes = training.settings.integers("patch_sizes");
  PairModel model{.rule = training.settings.rule()};
  // Eq. 20 adds all patches alike, so their sizes can share one vector.
  if (model.rule == Rule::product) return {.experts = {expert(training, pair, sizes)}};
  for (const int size : sizes) model.experts.push_back(expert(training, pair, {size}));
  return model;
}

}  // namespace

Recipe patch_whole() {
  return {
      .name = "patch_whole",
      .settings = {flag_setting("energy", false, Tuned::yes),
                   number_setting("beta", 0.3, 0, 1e4, {0.03, 0.1, 0.3, 1, 3, 10}),
                   number_setting("alpha", 0.3, 0, 1e4, {0.03, 0.1, 0.3, 1, 3, 10}),
                   patch_sizes_setting({16, 20}),
                   choice_setting("direction", {"symmetric", "forward", "backward"}),
                   rule_setting()},
      .fit = fit,
      .symmetric =
          [](const Settings& settings) { return settings.choice("direction") == "symmetric"; },
  };
}

}  // namespace face::methods
