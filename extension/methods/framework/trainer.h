// One training of a Recipe, from samples to the model blob.
#pragma once

#include <span>

#include "methods/framework/recipe.h"

namespace face::methods {

// `recipe` lists the common settings too, and `options` have been checked against them.
Bytes train_recipe(const Recipe& recipe, const Options& options, std::span<const Sample> samples,
                   Job& job);

}  // namespace face::methods
