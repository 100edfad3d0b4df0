// Rates of all trials, in which one without a score is rejected: as LFW and IJB report them.
#pragma once

#include <cstdint>
#include <optional>

#include "metrics/score_set.h"

namespace face::metrics {

// The share of trials that are decided rightly.
std::optional<double> accuracy(const ScoreSet& scores, double threshold);

// Halfway between the two scores that it parts. Of several that are as good, the middle one.
std::optional<double> most_accurate_threshold(Scores scores);

struct TrueAccepts {
  double rate;
  double threshold;
  uint64_t false_accepts;  // that the target allows
};

// The greatest share of genuine trials accepted by a threshold that accepts at most `far` of the
// impostor trials. Nothing if those are too few for it to accept one.
std::optional<TrueAccepts> tar_at_far(const ScoreSet& scores, double far);

}  // namespace face::metrics
