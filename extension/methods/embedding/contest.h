// Whether a learnt model may replace cosine.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "methods/framework/calibration.h"

namespace face::methods {

// Both need has_both_classes().
double equal_error_rate(std::span<const Trial> trials);

// Each candidate has scored the same held-out trials as `cosine`. The one with the least
// cross-entropy wins if its equal error rate is lower than cosine's too, and its gain is more than
// the luck of these subjects would explain.
std::optional<size_t> winner_over_cosine(std::span<const Trial> cosine,
                                         std::span<const std::vector<Trial>> candidates);

}  // namespace face::methods
