// What a fusion learns from: its members' scores of subjects that they have not seen.
#pragma once

#include <span>
#include <vector>

#include "methods/fusion/members.h"
#include "methods/fusion/weights.h"

namespace face::methods {

// For each planned pair; none for one that some member does not serve. A member that learnt from
// the population gives the scores of its own cross-validation, and the trials are those that all
// such members made. The others are asked about the same trials.
std::vector<Evidence> gather_evidence(std::span<const Member> members, const Population& population,
                                      std::span<const PlannedPair> plan, Job& job);

Evidence pooled(const std::vector<Evidence>& pairs);

}  // namespace face::methods
