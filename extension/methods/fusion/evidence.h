// What a fusion's members say of subjects that are new to them.
#pragma once

#include <map>

#include "methods/framework/population.h"
#include "methods/fusion/fusion_model.h"

namespace face::methods {

// For each pair of views that every member serves and that has a trial. Of `options`, only `pairs`
// is read.
std::map<ViewPair, Evidence> gather_evidence(const Members& members, const Population& population,
                                             const Options& options, Job& job);

// The trials of all pairs together.
Evidence pooled(const std::map<ViewPair, Evidence>& pairs);

}  // namespace face::methods
