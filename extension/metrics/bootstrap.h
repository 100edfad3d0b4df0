// How much an equal error rate would change with other people.
//
// Trials that share a person are correlated, so people are resampled, in both roles at once.
// Each resample gives every subject a Poisson(1) weight, and a trial the product of its subjects'
// weights. A weight depends only on the subject's name, the seed and the resample's number.
// Resamples of different sets therefore correspond, and can be averaged or subtracted one by one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "metrics/score_set.h"
#include "support/job.h"

namespace face::metrics {

struct Resampling {
  size_t resamples = 1000;
  uint32_t seed = 0;
  double level = 0.95;  // of intervals

  bool operator==(const Resampling&) const = default;
};

uint16_t subject_weight(std::string_view subject, uint32_t seed, uint32_t resample);

struct ResampledRate {
  double estimate;
  std::vector<double> resamples;  // NaN for one that lacks a kind of score
  size_t scarcer_scores;  // for an EER, the genuine or the impostor ones, whichever are fewer
};

// Nothing without subjects, or without both kinds of score.
std::optional<ResampledRate> resample_eer(const ScoreSet& scores, const Resampling& resampling,
                                          Job& job);

// The trials between two subjects at one threshold.
struct PairCounts {
  SubjectPair pair;
  uint32_t trials = 0;
  uint32_t errors = 0;
};

// The same for the share of errors at a fixed threshold. Nothing without trials.
std::optional<ResampledRate> resample_rate(std::span<const PairCounts> counts,
                                           std::span<const std::string> subjects,
                                           const Resampling& resampling, Job& job);

// The mean EER of several folds, of which there is at least one.
ResampledRate mean(std::span<const ResampledRate> folds);

struct Interval {
  double low;
  double high;
};

// By percentiles. Nothing if there are so few subjects that most resamples lack a kind of score.
std::optional<Interval> interval(const ResampledRate& eer, double level);

struct Difference {
  double estimate;  // the first EER less the second
  Interval interval;
  double p_value;  // two-sided, for no difference
};

std::optional<Difference> difference(const ResampledRate& first, const ResampledRate& second,
                                     double level);

}  // namespace face::metrics
