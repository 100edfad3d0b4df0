// The receiver operating characteristic: its points, its area and its convex hull.
#pragma once

#include <optional>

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

// The ROC's convex hull holds the errors that can be reached by choosing at random between two
// thresholds. Its segments are also the bins of the best monotonic calibration.
struct RocMeasures {
  std::optional<double>
      auc;  // the chance that a genuine score is above an impostor's; a tie is half
  std::optional<double> eer_rocch;
  std::optional<double> min_cllr;
};

// All from one walk. None without both kinds of score.
RocMeasures roc_measures(Scores scores);

inline std::optional<double> auc(Scores scores) { return roc_measures(scores).auc; }

}  // namespace face::metrics
