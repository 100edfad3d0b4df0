#include "evaluation/report/analysis.h"

#include <algorithm>

#include "store/db/snapshot.h"

namespace face::report {
namespace {

void add_details(store::Session& session, const Scope& scope, Section& section, Job& job) {
  store::Database& database = session.database;
  const auto& [run, split] = std::tie(section.run, section.split);
  section.provenance = provenance_of(database, run);
  if (scope.identification)
    section.identification =
        identification_rates(database, run, split, targets_or_usual(scope.fpirs));
  if (const auto threshold = section.common_threshold(); threshold && scope.demographics) {
    section.breakdowns = break_down(database, run, split, *threshold, scope.attributes, job);
  }
  if (const auto threshold = section.pooled.eer_threshold; threshold && scope.faces) {
    section.false_matches = worst_mistakes(session, run, split, *threshold, false);
    section.false_non_matches = worst_mistakes(session, run, split, *threshold, true);
  }
}

void require_attribute(const Report& report, const std::string& attribute) {
  for (const Section& section : report.sections) {
    if (std::ranges::contains(section.breakdowns, attribute, &Breakdown::attribute)) return;
  }
  throw Error("no subject or probe image of these runs has the attribute {}", quote(attribute));
}

}  // namespace

Report analyse(store::Session& session, const Scope& scope) {
  store::Database& database = session.database;
  Job job = session.job();
  Report report{scope};
  const store::Snapshot snapshot(session);  // so that every figure is of the same rows
  for (const std::string& run : choose_runs(database, scope.runs)) {
    RunSummariser summariser(run, scope, job);
    for (const std::string& split : splits_of(database, run)) {
      report.sections.push_back(
          {summariser.summarise(split, read_sets(database, run, split, scope.intervals))});
      add_details(session, scope, report.sections.back(), job);
    }
  }

  for (const std::string& attribute : scope.attributes) require_attribute(report, attribute);
  return report;
}

}  // namespace face::report
