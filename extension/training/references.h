// Learns what the training photos look like, since a model's thresholds hold only for such photos.
#pragma once

#include "model/reference_rule.h"
#include "model/source.h"
#include "support/job.h"
#include "training/population.h"

namespace face::methods {

ReferenceRule learn_references(const Population& population, const Needs& needs, Job& job);

}  // namespace face::methods
