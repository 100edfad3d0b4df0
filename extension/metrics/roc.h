// The receiver operating characteristic: its points, its area and its convex hull.
#pragma once

#include <optional>
#include <vector>

#include "metrics/equal_error.h"
#include "metrics/score_set.h"

namespace face::metrics {

// Visits one point per distinct score in ascending order, then the point that rejects everything.
class RocWalk {
 public:
  explicit RocWalk(Scores scores) : scores_(scores) {}

  // Moves to the first point, or the next. False past the last, and without both kinds of score.
  bool next();

  // The last point's is infinity, or nothing if even that would accept a score.
  std::optional<double> threshold() const { return threshold_; }
  double fmr() const;
  double fnmr() const;

 private:
  Scores scores_;
  Tally rejected_;
  std::optional<double> threshold_;
  bool finished_ = false;
};

// The chance that a genuine score is above an impostor score, a tie counting as half.
std::optional<double> auc(Scores scores);

// The errors that can be reached by choosing at random between two thresholds. Its segments are
// also the bins of the best monotonic calibration.
class RocHull {
 public:
  explicit RocHull(Scores scores);

  std::optional<double> eer() const;
  std::optional<double> min_cllr() const;

 private:
  std::vector<Tally> corners_;  // the trials that each rejects, from none to all
};

}  // namespace face::metrics
