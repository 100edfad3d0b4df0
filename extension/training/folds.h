// Choosing which subjects to hold out of a training.
#pragma once

#include <vector>

#include "training/population.h"

namespace face::methods {

// For each subject, whether it is held out.
using Fold = std::vector<bool>;

// Folds that share no subject. A large population needs only some of its subjects held out.
using Round = std::vector<Fold>;

// Impostor trials pair subjects of one fold, so a small population is dealt out several times.
// Every fold leaves two subjects in every view.
std::vector<Round> make_rounds(const Population& population, int seed);

// Folds that each hold out about a quarter of the subjects, such that any two subjects are held out
// together in at least one. For what is so quick to learn that every trial can have its own.
std::vector<Fold> folds_for_every_trial(int subjects, int seed);

}  // namespace face::methods
