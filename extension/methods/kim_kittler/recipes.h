// Kim & Kittler's four base classifiers and their baseline. docs/papers.md describes each.
#pragma once

#include "training/recipe.h"

namespace face::methods {

Recipe pca_lda();
Recipe pca_lm_lda();
Recipe llda();
Recipe gda();
Recipe lut3d();

}  // namespace face::methods
