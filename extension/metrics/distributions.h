// Measures that depend on the scores' values, and not only on their order.
#pragma once

#include <optional>
#include <span>

#include "metrics/score_set.h"

namespace face::metrics {

struct Moments {
  double mean;
  double deviation;  // of the scores themselves: the divisor is their number
};

// Of ascending scores. Nothing if there are none, or if any is infinite.
std::optional<Moments> moments(std::span<const double> scores);

// The difference of the means over the root mean square of the deviations. Nothing if that is 0.
std::optional<double> d_prime(std::optional<Moments> genuine, std::optional<Moments> impostor);
std::optional<double> d_prime(Scores scores);

// The cost in bits of taking the scores for natural-log likelihood ratios.
std::optional<double> cllr(Scores scores);

}  // namespace face::metrics
