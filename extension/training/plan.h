// Which pairs of views a training learns.
#pragma once

#include <span>
#include <vector>

#include "support/options.h"
#include "training/population.h"

namespace face::methods {

struct PlannedPair {
  ViewPair views;
  // Too few subjects have two photos in this one view, so other images stand in for second ones.
  bool needs_stand_ins = false;
};

// Whether any pair of views learns from genuine pairs of photos.
bool has_real_pair(std::span<const PlannedPair> plan);

// Throws Error unless the option `pairs` is absent or an array of pairs of pose names.
void check_pairs_option(const Options& options);

// All pairs that enough subjects share, or those that serve the option `pairs`. Of (a, b) and
// (b, a), a `symmetric` method gets only one. Throws Error if there is none.
std::vector<PlannedPair> plan_pairs(const Population& population, const Options& options,
                                    bool symmetric);

}  // namespace face::methods
