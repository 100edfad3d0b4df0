// The equal error rate, by the rules of the tools that report it. eer() itself is in score_set.h.
#pragma once

#include <cstdint>
#include <optional>

#include "metrics/score_set.h"

namespace face::metrics {

// A number of trials of each kind. In a bootstrap, a sum of their weights.
struct Tally {
  uint64_t genuine = 0;
  uint64_t impostor = 0;

  uint64_t total() const { return genuine + impostor; }
  bool operator==(const Tally&) const = default;
  Tally operator+(Tally other) const {
    return {genuine + other.genuine, impostor + other.impostor};
  }
  Tally operator-(Tally other) const {
    return {genuine - other.genuine, impostor - other.impostor};
  }
};

// Holds the product of two counts, so that rates are compared exactly.
using Product = __int128;

inline Tally all_scores(Scores scores) { return {scores.genuine.size(), scores.impostor.size()}; }

// The sign of FNMR - FMR when `rejected` of `all` trials are rejected. It rises with the threshold.
inline Product imbalance(Tally rejected, Tally all) {
  return Product{rejected.genuine} * all.impostor -
         Product{all.impostor - rejected.impostor} * all.genuine;
}

// The two neighbouring ROC points between which FNMR reaches FMR, as the trials that each rejects:
// imbalance(before) < 0 <= imbalance(after).
struct Crossing {
  Tally before;
  Tally after;
  Tally all;

  // Where the straight line between the points meets FMR = FNMR.
  double interpolated() const;
};

// The score whose rejection makes FNMR reach FMR. The set must have both kinds of score.
double crossing_score(Scores scores);

// The mean of FMR and FNMR where they are closest (bob.measure), and a threshold that gives it:
// half way between two neighbouring scores.
std::optional<double> eer_nearest(Scores scores);
std::optional<double> eer_threshold(Scores scores);

// The lesser mean of FMR and FNMR at the two points around the crossing (FVC2000, pyeer).
std::optional<double> eer_fvc(Scores scores);

}  // namespace face::metrics
