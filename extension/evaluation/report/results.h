// The verification results of one run: its scores, gathered by pose and fold and reduced to
// figures.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evaluation/report/histogram.h"
#include "evaluation/report/scope.h"
#include "evaluation/report/sets.h"
#include "metrics/accuracy.h"
#include "metrics/bootstrap.h"
#include "metrics/equal_error.h"
#include "metrics/plot/chart.h"
#include "metrics/score_set.h"

namespace face::report {

using Rate = std::optional<double>;

// Stands for all of a run's poses together. Trials without a pose have the empty one.
inline const std::optional<std::string> all_poses;

// The error rates of an evaluation set at its development set's threshold.
struct Transfer {
  double threshold;
  double dev_hter;
  double fmr;
  double fnmr;
};

// One split of a run at one pose. Rates are means over the folds.
struct PoseResult {
  std::optional<std::string> pose;
  size_t folds = 0;
  metrics::Tally scored;
  metrics::Tally failures;
  Rate eer;
  Rate fnmr_at_one_in_100;
  Rate fnmr_at_one_in_1000;
  Rate auc;
  std::optional<metrics::ResampledRate> resampled;
  std::optional<Transfer> transfer;
  std::vector<metrics::Point> curve;  // of the folds' pooled scores
};

// What needs the scores of every pose and fold of a split.
struct Pooled {
  std::vector<std::string> subjects;
  Rate auc;
  std::optional<double> eer_threshold;
  std::optional<double> target_threshold;  // at the FMR that was asked for
  Histogram histogram;
  std::map<double, std::optional<metrics::TrueAccepts>> tars;  // by FAR
};

// One fold, of all poses.
struct FoldResult {
  std::string fold;
  metrics::Tally scored;
  uint64_t failures = 0;
  Rate eer;
  std::optional<double> threshold;  // the most accurate on the other folds together
  Rate accuracy;                    // at that threshold
};

struct SplitResults {
  std::string run;
  std::string split;
  std::vector<PoseResult> results;  // by pose, if there are several; then of all poses
  Pooled pooled;
  std::optional<std::string> only_pose;  // if there are not several
  std::vector<FoldResult> folds;
};

// Takes a run's splits in turn, dev before eval.
class RunSummariser {
 public:
  RunSummariser(std::string run, const Scope& wanted, Job& job)
      : run_(std::move(run)), wanted_(wanted), job_(job) {}

  SplitResults summarise(const std::string& split, SetsByPose poses);

 private:
  struct DevPoint {
    double threshold;
    double hter;
  };

  PoseResult summarise(const std::string& split, const std::optional<std::string>& pose,
                       const SetsByFold& folds);
  std::optional<Transfer> transfer(const std::optional<std::string>& pose,
                                   const SetsByFold& folds) const;

  std::string run_;
  const Scope& wanted_;
  Job& job_;
  std::map<std::pair<std::optional<std::string>, std::string>, DevPoint> dev_;  // by pose and fold
};

}  // namespace face::report
