// Error rates at a threshold, and the thresholds that meet a target.
//
// A trial is accepted when its score is at least the threshold. Failures to acquire count in
// neither FMR nor FNMR. A function gives nothing where the set lacks the scores that it needs.
#pragma once

#include <optional>
#include <span>

#include "metrics/score_set.h"

namespace face::metrics {

// part / whole, or nothing of nothing.
std::optional<double> share(uint64_t part, uint64_t whole);

// The most errors whose share of the trials, as share() rounds it, is within the target.
size_t errors_allowed(size_t trials, double target);

// How many of the ascending `scores` are below, or not above, a threshold.
size_t count_below(std::span<const double> scores, double threshold);
size_t count_up_to(std::span<const double> scores, double threshold);

// The set's nearest score, of either kind, strictly above or below a value.
std::optional<double> score_above(Scores scores, double value);
std::optional<double> score_below(Scores scores, double value);

// A threshold that rejects `lower` and accepts `upper`, even if they are adjacent or infinite.
double between(double lower, double upper);

std::optional<double> fmr(Scores scores, double threshold);
std::optional<double> fnmr(Scores scores, double threshold);
std::optional<double> hter(Scores scores, double threshold);

// The share of all trials that have no score.
std::optional<double> fta(Scores scores);

// The lowest of the set's scores at which FMR <= target, or just above them all if none is.
// Nothing for a target under one in the number of impostor scores, which cannot resolve it.
std::optional<double> threshold_at_fmr(Scores scores, double target);

// The least FNMR of any threshold with FMR <= target, on the same condition.
std::optional<double> fnmr_at_fmr(Scores scores, double target);

}  // namespace face::metrics
