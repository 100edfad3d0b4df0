// A patch compared by its sum of squared differences (Section 6.1, after Kanade & Yamada).
#pragma once

#include <optional>

#include "methods/framework/pair_model.h"
#include "methods/framework/patches.h"
#include "methods/framework/training.h"

namespace face::methods {

// The log ratio of two Gaussians over that one number, each widened by `beta`. Nothing for a patch
// in which all impostors are equally far apart.
std::optional<Term> ssd_ratio(const Training& training, ViewPair pair, const Patch& patch);

}  // namespace face::methods
