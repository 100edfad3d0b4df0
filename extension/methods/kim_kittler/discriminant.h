// What Kim & Kittler's methods share: each ends in a discriminant analysis, and compares its
// outputs by Euclidean distance.
#pragma once

#include <vector>

#include "algebra/lda.h"
#include "training/recipe.h"

namespace face::methods {

// `recipe` with the paper's crop and registration, and the LDA's settings, tuned for
// identification.
// `mirror` is that setting's fixed value.
Recipe discriminant_recipe(Recipe recipe, bool mirror = true);

std::vector<int> all_views(const TrainingSet& training);

// The images of `views`, one view after another.
Matrix images_of(const TrainingSet& training, const std::vector<int>& views);

// Each identity is a class. `features` has a column for each of images_of(views).
ClassScatter identity_scatter(const TrainingSet& training, const std::vector<int>& views,
                              const MatrixView& features);

// The columns to project onto. Throws Error if the identities do not differ.
Matrix discriminant_directions(const TrainingSet& training, const ClassScatter& scatter);

// For a method that tells a frontal view from a rotated one: calls `fit` with the view nearer to
// frontal as the gallery, and returns its model with the sides as `pair` has them.
PairModel fit_frontal_first(const TrainingSet& training, ViewPair pair, decltype(Recipe::fit) fit);

}  // namespace face::methods
