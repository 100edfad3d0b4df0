#include "loader/scores/summary.h"

#include <map>

namespace face::loader {

report::Report analyse(const ScoreFiles& files, const report::Scope& scope, Job& job) {
  ByGroup<metrics::ScoreSetBuilder> builders;
  const auto add = [&](const ScoreRow& trial) {
    report::add_trial(builders.of(trial, [] { return metrics::ScoreSetBuilder(); }), trial);
  };
  report::Report report{.scope = scope, .notes = read_scores(files, add).notes};
  std::map<std::string, std::map<std::string, report::SetsByPose>> runs;  // by run and split
  for (auto& [group, builder] : builders.groups) {
    const auto& [run, split, fold, pose] = group;
    report::folds_of(runs[run][split], pose)[fold] = std::move(builder).finish();
  }
  for (auto& [run, splits] : runs) {
    report::RunSummariser summariser(run, scope, job);
    for (auto& [split, poses] : splits) {
      const report::Section section{summariser.summarise(split, std::move(poses))};
      check_plausible(files, run, section.overall().scored.genuine, section.pooled.auc);
      report.sections.push_back(section);
    }
  }
  return report;
}

}  // namespace face::loader
