// A patch compared by its sum of squared differences (Section 6.1, after Kanade & Yamada).
#pragma once

#include <optional>

#include "methods/statistics/patches.h"
#include "model/pair_model.h"
#include "training/training_set.h"

namespace face::methods {

// The log ratio of two Gaussians over that one number, each widened by `beta`. Nothing for a patch
// in which all impostors are equally far apart.
std::optional<Term> ssd_ratio(const TrainingSet& training, ViewPair pair, const Patch& patch);

}  // namespace face::methods
