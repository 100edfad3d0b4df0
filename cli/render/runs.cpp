#include "cli/render/runs.h"

#include "cli/render/report_table.h"

namespace face::cli {

void print_runs(store::Session& session, const std::vector<std::string>& runs, Format format) {
  const report::Report report =
      report::analyse(session, {.runs = runs, .intervals = false, .identification = true});
  TablePrinter table({"run", "split", "pose", "eer_percent", "rank1_percent", "trials", "unscored"},
                     format);
  for (const report::Section& section : report.sections) {
    const auto add = [&](const report::PoseResult& result, const std::string& pose) {
      const auto ranks = section.identification.find(result.pose);
      const bool has_ranks = ranks != section.identification.end() && !ranks->second.cmc.empty();
      const auto unscored = static_cast<int64_t>(result.failures.total());
      table.add({section.run, section.split, if_known(pose), percent(result.eer),
                 has_ranks ? percent(ranks->second.cmc.front()) : Cell(),
                 static_cast<int64_t>(result.scored.total()) + unscored, unscored});
    };
    if (!section.only_pose.value_or("").empty()) add(section.overall(), *section.only_pose);
    for (const report::PoseResult& result : section.results)
      add(result, result.pose.value_or("all"));
  }
  table.finish();
  print_table_notes(report::overlap_notes(report), format);
}

}  // namespace face::cli
