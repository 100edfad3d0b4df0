#include "evaluation/report/results.h"

#include <algorithm>
#include <utility>

#include "metrics/plot/curves.h"
#include "metrics/rates.h"
#include "metrics/roc.h"

namespace face::report {
namespace {

using metrics::Scores;
using metrics::ScoreSet;

// Nothing unless every fold has the rate.
template <typename Measure>
Rate mean_over(const SetsByFold& folds, Measure measure) {
  double sum = 0;
  for (const auto& [fold, scores] : folds) {
    const Rate rate = measure(scores);
    if (!rate) return std::nullopt;
    sum += *rate;
  }
  return sum / static_cast<double>(folds.size());
}

std::optional<metrics::ResampledRate> resample(const SetsByFold& folds, Job& job) {
  std::vector<metrics::ResampledRate> resampled;
  for (const auto& [fold, scores] : folds) {
    auto one = metrics::resample_eer(scores, {}, job);
    if (!one) return std::nullopt;
    resampled.push_back(std::move(*one));
  }
  return metrics::mean(resampled);
}

// Empties the sets as it goes, since they may fill much of the memory.
ScoreSet pool(std::vector<ScoreSet> sets) {
  if (sets.size() == 1) return std::move(sets.front());
  metrics::ScoreSetBuilder builder;
  for (ScoreSet& set : sets) builder.add(std::exchange(set, {}));
  return std::move(builder).finish();
}

ScoreSet pool(SetsByFold folds) {
  std::vector<ScoreSet> sets;
  sets.reserve(folds.size());
  while (!folds.empty()) sets.push_back(std::move(folds.extract(folds.begin()).mapped()));
  return pool(std::move(sets));
}

SetsByFold pool_poses(SetsByPose poses) {
  std::map<std::string, std::vector<ScoreSet>> parts;
  for (; !poses.empty(); poses.pop_back()) {
    for (auto& [fold, scores] : poses.back().second) parts[fold].push_back(std::move(scores));
  }
  SetsByFold folds;
  for (auto& [fold, sets] : parts) folds[fold] = pool(std::move(sets));
  return folds;
}

// LFW's rule: each fold is decided at the threshold that is best for the others.
std::vector<FoldResult> results_by_fold(const SetsByFold& folds, bool with_accuracy, Job& job) {
  std::vector<FoldResult> results;
  for (const auto& [fold, own] : folds) {
    FoldResult& result = results.emplace_back(
        FoldResult{fold, metrics::all_scores(own), Scores(own).failures, metrics::eer(own)});
    if (!with_accuracy) continue;
    job.check();
    metrics::ScoreSetBuilder others;
    for (const auto& [other, scores] : folds) {
      if (other == fold) continue;
      for (const double score : scores.genuine.scores) others.add(score, true);
      for (const double score : scores.impostor.scores) others.add(score, false);
    }
    result.threshold = metrics::most_accurate_threshold(std::move(others).finish());
    if (result.threshold) result.accuracy = metrics::accuracy(own, *result.threshold);
  }
  std::ranges::stable_sort(results, {}, [](const FoldResult& one) { return one.fold.size(); });
  return results;
}

}  // namespace

SplitResults RunSummariser::summarise(const std::string& split, SetsByPose poses) {
  SplitResults summary{run_, split};
  if (poses.size() == 1) summary.only_pose = poses.front().first;
  if (poses.size() > 1) {
    for (const auto& [pose, folds] : poses) {
      summary.results.push_back(summarise(split, pose, folds));
      if (wanted_.figures) summary.results.back().curve = metrics::error_curve(pool(folds));
    }
  }
  SetsByFold folds = pool_poses(std::move(poses));
  summary.results.push_back(summarise(split, all_poses, folds));
  const metrics::Tally trials = summary.results.back().scored + summary.results.back().failures;
  summary.folds =
      results_by_fold(folds, wanted_.accuracy || trials.genuine == trials.impostor, job_);
  const ScoreSet pooled = pool(std::move(folds));
  summary.pooled = {pooled.subjects, metrics::auc(pooled), metrics::eer_threshold(pooled),
                    metrics::threshold_at_fmr(pooled, wanted_.fmr)};
  for (const double far : targets_or_usual(wanted_.fars))
    summary.pooled.tars[far] = metrics::tar_at_far(pooled, far);
  if (wanted_.figures) {
    summary.results.back().curve = metrics::error_curve(pooled);
    summary.pooled.histogram = histogram_of(pooled);
  }
  return summary;
}

PoseResult RunSummariser::summarise(const std::string& split,
                                    const std::optional<std::string>& pose,
                                    const SetsByFold& folds) {
  PoseResult result{.pose = pose,
                    .folds = folds.size(),
                    .eer = mean_over(folds, metrics::eer),
                    .fnmr_at_one_in_100 =
                        mean_over(folds, [](Scores s) { return metrics::fnmr_at_fmr(s, 1e-2); }),
                    .fnmr_at_one_in_1000 =
                        mean_over(folds, [](Scores s) { return metrics::fnmr_at_fmr(s, 1e-3); }),
                    .auc = mean_over(folds, metrics::auc),
                    .resampled = wanted_.intervals ? resample(folds, job_) : std::nullopt};
  if (split == "eval") result.transfer = transfer(pose, folds);
  for (const auto& [fold, scores] : folds) {
    result.scored = result.scored + metrics::all_scores(scores);
    result.failures =
        result.failures + metrics::Tally{scores.genuine.failures, scores.impostor.failures};
    if (split != "dev" || !Scores(scores).has_both_kinds()) continue;
    const auto threshold = wanted_.dev_fmr ? metrics::threshold_at_fmr(scores, *wanted_.dev_fmr)
                                           : metrics::eer_threshold(scores);
    if (threshold) dev_[{pose, fold}] = {*threshold, *metrics::hter(scores, *threshold)};
  }
  return result;
}

std::optional<Transfer> RunSummariser::transfer(const std::optional<std::string>& pose,
                                                const SetsByFold& folds) const {
  Transfer mean = {};
  const double weight = 1.0 / static_cast<double>(folds.size());
  for (const auto& [fold, scores] : folds) {
    const auto dev = dev_.find({pose, fold});
    if (dev == dev_.end() || !Scores(scores).has_both_kinds()) return std::nullopt;
    mean.threshold += weight * dev->second.threshold;
    mean.dev_hter += weight * dev->second.hter;
    mean.fmr += weight * *metrics::fmr(scores, dev->second.threshold);
    mean.fnmr += weight * *metrics::fnmr(scores, dev->second.threshold);
  }
  return mean;
}

}  // namespace face::report
