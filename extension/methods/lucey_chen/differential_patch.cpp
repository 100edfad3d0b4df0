// The differential-patch method (Section 6.1, Eq. 16): the differential method on each patch, with
// the patches taken as independent.
#include "methods/lucey_chen/dct_patch.h"
#include "methods/lucey_chen/recipes.h"
#include "methods/lucey_chen/same_view.h"
#include "methods/lucey_chen/ssd_patch.h"
#include "support/error.h"

namespace face::methods {
namespace {

// Nothing for a patch that never varies, such as one of a blank backdrop.
std::optional<Term> patch_ratio(const TrainingSet& training, ViewPair pair, const Patch& patch) {
  if (training.settings.choice("form") == "ssd") return ssd_ratio(training, pair, patch);
  const DifferenceFeatures& features = dct_features(training, pair, patch);
  if (!features.vary()) return std::nullopt;
  return difference_ratio(features, training.settings.number("beta"));
}

PairModel fit_differential_patch(const TrainingSet& training, ViewPair pair) {
  const vision::Frame& frame = training.views[pair.gallery].frame;
  PairModel model{.rule = training.settings.rule()};
  for (const int size : training.settings.integers("patch_sizes")) {
    Expert& expert = model.experts.emplace_back();
    for (const Patch& patch : patch_grid(frame.width, frame.height, size, size)) {
      training.job.check();
      if (auto term = patch_ratio(training, pair, patch)) expert.push_back(*std::move(term));
    }
    if (expert.empty()) {
      throw Error("the training images of a pose are all alike: no {0} x {0} patch varies", size);
    }
  }
  return model;
}

// Baselines are folded into the offsets of an inner product, which the form `ssd` is not.
Setting cohort_unless_ssd() {
  Setting setting = flag_setting("cohort", false);
  setting.check = [](const Options& options) {
    if (options.flag("cohort").value_or(false) && options.text("form") == "ssd") {
      options.reject("cohort", "false, since 'form' is ssd");
    }
  };
  setting.implied = [](const Options& options) {
    return options.text("form") != "ssd" && addition_setting("cohort").implied(options);
  };
  return setting;
}

}  // namespace

Recipe differential_patch() {
  return {.name = "differential_patch",
          .settings = {noise_setting("beta", 1), choice_setting("form", {"dct", "ssd"}),
                       patch_sizes_setting({16}), rule_setting(), rank_setting(32),
                       cohort_unless_ssd()},
          .fit = fit_differential_patch,
          .fit_same_view = [](const TrainingSet& training, ViewPair pair) {
            return same_view_model(training, pair, training.settings.integer("rank"));
          }};
}

}  // namespace face::methods
