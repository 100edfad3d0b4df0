// The verifiers that Lucey & Chen compare with patch-whole. docs/papers.md describes each.
#pragma once

#include "training/recipe.h"

namespace face::methods {

Recipe transformed();
Recipe coefficient();
Recipe joint();
Recipe differential();
Recipe differential_patch();

}  // namespace face::methods
