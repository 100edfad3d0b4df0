#include "evaluation/report/tables.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "evaluation/report/table_parts.h"
#include "metrics/rates.h"

namespace face::report {
namespace {

const double level = metrics::Resampling().level;

Table summary(const Report& report) {
  Table table = start_table(
      "Verification error rates and trial counts. Rates are means over the folds. Low and high "
      "bound "
      "the EER's 95% interval. Trials without a score are failures to acquire (FTA), and count in "
      "no "
      "other rate.",
      {label("pose", "Pose"),
       error_rate("eer_percent", "EER %"),
       {"eer_low_percent", "Low"},
       {"eer_high_percent", "High"},
       error_rate("fnmr_percent_at_fmr_1_in_100", "FNMR % at FMR 1%"),
       error_rate("fnmr_percent_at_fmr_1_in_1000", "at 0.1%"),
       success_rate("auc", "AUC"),
       {"folds", "Folds"},
       {"genuine", "Genuine"},
       {"impostor", "Impostor"},
       {"unscored", "Unscored"},
       {"fta_percent", "FTA %"}});
  for (const Section& section : report.sections) {
    for (const PoseResult& result : section.results) {
      const auto interval = interval_of(result);
      const uint64_t failures = result.failures.total();
      add_row(
          table, section,
          {pose_name(result.pose), percent(result.eer), interval ? percent(interval->low) : Cell(),
           interval ? percent(interval->high) : Cell(), percent(result.fnmr_at_one_in_100),
           percent(result.fnmr_at_one_in_1000), rounded(result.auc, 4), count(result.folds),
           count(result.scored.genuine), count(result.scored.impostor), count(failures),
           percent(metrics::share(failures, failures + result.scored.total()))});
    }
  }
  return table;
}

Cell eer_with_interval(const PoseResult& result) {
  if (!result.eer) return {};
  const int decimals = *result.eer > 0 && *result.eer < 0.01 ? 2 : 1;
  const auto text = [&](double rate) { return fmt::format("{:.{}f}", 100 * rate, decimals); };
  const auto interval = interval_of(result);
  if (!interval) return text(*result.eer);
  return fmt::format("{} [{}, {}]", text(*result.eer), text(interval->low), text(interval->high));
}

Table by_pose(const Report& report) {
  std::vector<const Section*> sections(report.sections.size());
  std::ranges::transform(report.sections, sections.begin(), [](const Section& s) { return &s; });
  const auto poses = poses_of(sections);
  std::vector<Column> columns;
  columns.reserve(poses.size());
  for (const auto& pose : poses) columns.push_back(error_rate(pose_name(pose), pose_name(pose)));
  Table table = start_table(
      "Equal error rate (%) by the probe's pose. Brackets hold 95% intervals, from resampling the "
      "subjects, where they are known.",
      columns);
  for (const Section& section : report.sections) {
    Row cells(poses.size());
    for (const PoseResult& result : section.results) {
      cells[std::ranges::find(poses, result.pose) - poses.begin()] = eer_with_interval(result);
    }
    add_row(table, section, std::move(cells));
  }
  return table;
}

// A subject whose every trial failed in one run is missing from that run's list.
bool have_same_trials(const Section& first, const Section& second) {
  const auto trials = [](const Section& s) { return s.overall().scored + s.overall().failures; };
  const auto& [ours, theirs] = std::tie(first.pooled.subjects, second.pooled.subjects);
  return first.split == second.split && trials(first) == trials(second) &&
         first.overall().resampled && second.overall().resampled &&
         (std::ranges::includes(ours, theirs) || std::ranges::includes(theirs, ours));
}

Table comparison(const Report& report) {
  Table table = start_table(
      "Each run against the best on the same trials: by how many percentage points its EER is "
      "higher, with the 95% interval and p-value of a paired bootstrap over subjects. They are not "
      "corrected for the number of runs.",
      {label("best_run", "Against"),
       {"difference_points", "Difference"},
       {"low_points", "Low"},
       {"high_points", "High"},
       {"p_value", "p"}});
  for (const Section& section : report.sections) {
    const Section* best = nullptr;
    for (const Section& other : report.sections) {
      if (!have_same_trials(section, other)) continue;
      if (best == nullptr || other.overall().eer < best->overall().eer) best = &other;
    }
    if (best == nullptr || best == &section) continue;
    if (const auto gap =
            metrics::difference(*section.overall().resampled, *best->overall().resampled, level)) {
      add_row(table, section,
              {best->run, percent(gap->estimate), percent(gap->interval.low),
               percent(gap->interval.high), rounded(gap->p_value, 3)});
    }
  }
  return table;
}

Table transfer(const Report& report) {
  Table table = start_table(
      fmt::format(
          "Error rates of the evaluation set at the threshold of the development set's {}.",
          report.scope.dev_fmr ? fmt::format("FMR of {:g}%", 100 * *report.scope.dev_fmr) : "EER"),
      {label("pose", "Pose"),
       {"threshold", "Threshold"},
       {"dev_hter_percent", "Dev HTER %"},
       {"fmr_percent", "FMR %"},
       {"fnmr_percent", "FNMR %"},
       error_rate("hter_percent", "HTER %")});
  for (const Section& section : report.sections) {
    for (const PoseResult& result : section.results) {
      if (!result.transfer) continue;
      const auto [threshold, dev_hter, fmr, fnmr] = *result.transfer;
      add_row(table, section,
              {pose_name(result.pose), result.folds == 1 ? threshold : Cell(), percent(dev_hter),
               percent(fmr), percent(fnmr), percent((fmr + fnmr) / 2)});
    }
  }
  return table;
}

Table identification(const Report& report) {
  Table table = start_table(
      "Identification, over the probes of all folds. A probe is mated if its subject is in the "
      "gallery. A tie, or a failure to acquire, counts against it.",
      {label("pose", "Pose"),
       {"mated", "Mated"},
       {"non_mated", "Non-mated"},
       success_rate("rank1_percent", "Rank 1 %"),
       success_rate("rank5_percent", "Rank 5 %"),
       success_rate("rank10_percent", "Rank 10 %"),
       error_rate("fnir_percent_at_fpir_1_in_10", "FNIR % at FPIR 10%"),
       error_rate("fnir_percent_at_fpir_1_in_100", "at 1%")});
  for (const Section& section : report.sections) {
    for (const PoseResult& result : section.results) {
      const auto found = section.identification.find(result.pose);
      if (found == section.identification.end()) continue;
      const IdentificationRates& rates = found->second;
      const auto at = [&](size_t rank) {
        return rank <= rates.cmc.size() ? percent(rates.cmc[rank - 1]) : Cell();
      };
      add_row(table, section,
              {pose_name(result.pose), count(rates.mated), count(rates.non_mated), at(1), at(5),
               at(10), percent(rates.fnir_at_one_in_10), percent(rates.fnir_at_one_in_100)});
    }
  }
  return table;
}

Cell bound(const std::optional<metrics::ResampledRate>& rate, double metrics::Interval::* end) {
  const auto interval = rate ? metrics::interval(*rate, level) : std::nullopt;
  return interval ? percent(*interval.*end) : Cell();
}

std::string owner_of(const Breakdown& breakdown) {
  return breakdown.of_images ? "probe image" : "both subjects";
}

Table demographics(const Report& report) {
  Table table = start_table(
      fmt::format(
          "Error rates by group, at one threshold for each run: that of an overall FMR of "
          "{:g}%, or of the EER if impostors are too few for that. A trial is in a group by "
          "the attribute of both its subjects, or of its probe image. Low and high bound "
          "95% intervals, from resampling the subjects.",
          100 * report.scope.fmr),
      {label("threshold", "Threshold"),
       label("attribute", "Attribute"),
       label("attribute_of", "Of"),
       label("group", "Group"),
       {"subjects", "Subjects"},
       {"genuine", "Genuine"},
       {"impostor", "Impostor"},
       {"fmr_percent", "FMR %"},
       {"fmr_low_percent", "Low"},
       {"fmr_high_percent", "High"},
       {"fnmr_percent", "FNMR %"},
       {"fnmr_low_percent", "Low"},
       {"fnmr_high_percent", "High"},
       {"fta_percent", "FTA %"}});
  using metrics::Interval;
  for (const Section& section : report.sections) {
    for (const Breakdown& breakdown : section.breakdowns) {
      for (const GroupRates& group : breakdown.groups) {
        add_row(table, section,
                {*section.common_threshold(), breakdown.attribute, owner_of(breakdown), group.name,
                 count(group.subjects), count(group.scored.genuine), count(group.scored.impostor),
                 percent(group.fmr()), bound(group.resampled_fmr, &Interval::low),
                 bound(group.resampled_fmr, &Interval::high), percent(group.fnmr()),
                 bound(group.resampled_fnmr, &Interval::low),
                 bound(group.resampled_fnmr, &Interval::high),
                 percent(metrics::share(group.failures, group.failures + group.scored.total()))});
      }
    }
  }
  return table;
}

Table inequities(const Report& report) {
  Table table = start_table(
      "How unequal the groups' rates are. Equal rates give ratios of 1 and a Gini coefficient of "
      "0, and chance alone gives more: the groups are shown to differ only where the low end of "
      "max / min's 95% interval is above 1. A ratio is left out where a group has no errors.",
      {label("attribute", "Attribute"),
       label("attribute_of", "Of"),
       label("rate", "Rate"),
       {"max_over_min", "Max / min"},
       {"max_over_min_low", "Low"},
       {"max_over_min_high", "High"},
       {"max_over_geometric_mean", "Max / geometric mean"},
       {"gini", "Gini"}});
  for (const Section& section : report.sections) {
    for (const Breakdown& breakdown : section.breakdowns) {
      for (const auto& [name, rate_of] :
           {std::pair("FMR", &GroupRates::resampled_fmr), {"FNMR", &GroupRates::resampled_fnmr}}) {
        std::vector<double> rates;
        std::vector<metrics::ResampledRate> resampled;
        for (const GroupRates& group : breakdown.groups) {
          if (group.*rate_of) rates.push_back(resampled.emplace_back(*(group.*rate_of)).estimate);
        }
        const auto [over_min, over_mean, gini] = inequity(rates);
        const auto ratios = ratio_interval(resampled, level);
        add_row(table, section,
                {breakdown.attribute, owner_of(breakdown), name, rounded(over_min, 2),
                 ratios ? rounded(ratios->low, 2) : Cell(),
                 ratios && std::isfinite(ratios->high) ? rounded(ratios->high, 2) : Cell(),
                 rounded(over_mean, 2), rounded(gini, 3)});
      }
    }
  }
  return table;
}

Table runs_table(const Report& report) {
  Table table = start_table(
      "How each run was got: its protocol and method, the most images and subjects that a fold "
      "trained on, and the options that all folds share.",
      {label("protocol", "Protocol"),
       label("method", "Method"),
       label("model", "Model"),
       {"trained_images", "Images"},
       {"trained_subjects", "Subjects"},
       label("version", "Version"),
       label("shared_options", "Options")});

  for (const Section& section : report.sections) {
    const Provenance& own = section.provenance;
    if (own.method.empty()) continue;
    add_row(table, section,
            {if_known(own.protocol), if_known(own.method), if_known(own.model),
             if_known(own.trained_images), if_known(own.trained_subjects), own.version,
             if_known(own.options)});
  }
  return table;
}

}  // namespace

const std::map<std::string, TableKind>& table_kinds() {
  static const std::string attributes = "subjects or probe images whose attributes make groups";
  static const std::string searches = "a run in which each probe meets a whole gallery";
  static const std::map<std::string, TableKind> kinds = {
      {"summary", {summary, "", {&Scope::intervals}}},
      {"poses", {by_pose, "", {&Scope::intervals}}},
      {"comparison",
       {comparison, "two runs on the same trials, with known subjects", {&Scope::intervals}}},
      {"transfer",
       {transfer,
        "a run with an eval split, and a dev split that has impostors enough for its rate"}},
      {"identification", {identification, searches, {&Scope::identification}}},
      {"demographics", {demographics, attributes, {&Scope::demographics}}},
      {"inequity", {inequities, attributes, {&Scope::demographics}}},
      {"accuracy",
       {accuracy_table,
        "a run of two or more folds, with both kinds of trial",
        {&Scope::accuracy}}},
      {"folds", {folds_table, "", {&Scope::accuracy}}},
      {"tar", {tar_table, "", {}, tar_matrix}},
      {"fnir",
       {fnir_table,
        searches + ", and some are of nobody in it",
        {&Scope::identification},
        fnir_matrix}},
      {"protocols",
       {protocols_table,
        "runs that were evaluated here, or are named PROTOCOL/METHOD",
        {&Scope::identification},
        protocols_matrix}},
      {"runs", {runs_table, "a run that was evaluated here"}}};
  return kinds;
}

std::string cell_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* number = std::get_if<Rounded>(&cell))
    return fmt::format("{:.{}f}{}", number->value, number->decimals,
                       number->is_doubtful ? mark_of_doubt : "");
  if (const auto* real = std::get_if<double>(&cell)) return fmt::format("{:.4g}", *real);
  const auto* integer = std::get_if<int64_t>(&cell);
  return integer != nullptr ? fmt::to_string(fmt::group_digits(*integer)) : "";
}

std::string pose_name(const std::optional<std::string>& pose) {
  return pose == "" ? "(none)" : pose.value_or("all");
}

std::vector<std::optional<std::string>> poses_of(const std::vector<const Section*>& sections) {
  std::vector<std::optional<std::string>> poses = {all_poses};
  for (const Section* section : sections) {
    for (const PoseResult& result : section->results) {
      if (!std::ranges::contains(poses, result.pose)) poses.insert(poses.end() - 1, result.pose);
    }
  }
  return poses;
}

std::optional<metrics::Interval> interval_of(const PoseResult& result) {
  return result.resampled ? metrics::interval(*result.resampled, level) : std::nullopt;
}

}  // namespace face::report
