#include "methods/lucey_chen/same_view.h"

#include <algorithm>

#include "methods/lucey_chen/recipes.h"
#include "methods/statistics/patches.h"

namespace face::methods {

PairModel fit_same_view(const TrainingSet& training, ViewPair pair) {
  static const Method method = make_method(differential_patch());
  const Settings fixed = checked_settings(method, {});
  const vision::Frame& frame = training.views[pair.gallery].frame;
  const int size = fixed.integers("patch_sizes").front();
  const int patches = std::ssize(patch_grid(frame.width, frame.height, size, size));
  const int rank =
      std::clamp(2 * training.settings.integer("rank") / patches, 1, fixed.integer("rank"));
  const Settings settings(fixed.options().with("rank", std::to_string(rank)));
  return differential_patch().fit({training.views, settings, training.job, training.memo}, pair);
}

}  // namespace face::methods
