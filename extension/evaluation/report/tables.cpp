#include "evaluation/report/tables.h"

#include <algorithm>

#include <fmt/format.h>

#include "metrics/rates.h"

namespace face::report {
namespace {

const double level = metrics::Resampling().level;

Cell rounded(std::optional<double> value, int decimals) {
  return value ? Rounded{*value, decimals} : Cell();
}

Cell count(uint64_t number) { return static_cast<int64_t>(number); }

Column label(const char* key, const char* heading) { return {key, heading, true}; }

// Every table starts with the run and the split.
Table start_table(std::string caption, std::vector<Column> columns) {
  columns.insert(columns.begin(), {label("run", "Run"), label("split", "Split")});
  return {std::move(caption), std::move(columns)};
}

void add_row(Table& table, const Section& section, Row cells) {
  cells.insert(cells.begin(), {section.run, section.split});
  table.rows.push_back(std::move(cells));
}

Table summary(const Report& report) {
  Table table = start_table(
      "Verification error rates and trial counts. Rates are means over the folds. Low and high "
      "bound "
      "the EER's 95% interval. Trials without a score are failures to acquire (FTA), and count in "
      "no "
      "other rate.",
      {label("pose", "Pose"),
       {"eer_percent", "EER %"},
       {"eer_low_percent", "Low"},
       {"eer_high_percent", "High"},
       {"fnmr_percent_at_fmr_1_in_100", "FNMR % at FMR 1%"},
       {"fnmr_percent_at_fmr_1_in_1000", "at 0.1%"},
       {"auc", "AUC"},
       {"folds", "Folds"},
       {"genuine", "Genuine"},
       {"impostor", "Impostor"},
       {"unscored", "Unscored"},
       {"fta_percent", "FTA %"}});
  for (const Section& section : report.sections) {
    for (const Result& result : section.results) {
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

Cell eer_with_interval(const Result& result) {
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
  Table table = start_table(
      "Equal error rate (%) by the probe's pose. Brackets hold 95% intervals, from resampling the "
      "subjects, where they are known.",
      {});
  for (const auto& pose : poses) table.columns.push_back({pose_name(pose), pose_name(pose)});
  for (const Section& section : report.sections) {
    Row cells(poses.size());
    for (const Result& result : section.results) {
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
      "Error rates of the evaluation set at the threshold of the development set's EER.",
      {label("pose", "Pose"),
       {"threshold", "Threshold"},
       {"dev_hter_percent", "Dev HTER %"},
       {"fmr_percent", "FMR %"},
       {"fnmr_percent", "FNMR %"},
       {"hter_percent", "HTER %"}});
  for (const Section& section : report.sections) {
    for (const Result& result : section.results) {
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
       {"rank1_percent", "Rank 1 %"},
       {"rank5_percent", "Rank 5 %"},
       {"rank10_percent", "Rank 10 %"},
       {"fnir_percent_at_fpir_1_in_10", "FNIR % at FPIR 10%"},
       {"fnir_percent_at_fpir_1_in_100", "at 1%"}});
  for (const Section& section : report.sections) {
    for (const Result& result : section.results) {
      const auto found = section.identification.find(result.pose);
      if (found == section.identification.end()) continue;
      const Identification& rates = found->second;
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

Table demographics(const Report& report) {
  Table table = start_table(
      fmt::format("Error rates by group, at one threshold for each run: that of an overall FMR of "
                  "{:g}%, or of the EER if impostors are too few for that. For an attribute of "
                  "subjects, impostors are from the same group.",
                  100 * report.fmr),
      {{"threshold", "Threshold"},
       label("attribute", "Attribute"),
       label("group", "Group"),
       {"subjects", "Subjects"},
       {"genuine", "Genuine"},
       {"impostor", "Impostor"},
       {"fmr_percent", "FMR %"},
       {"fnmr_percent", "FNMR %"},
       {"fta_percent", "FTA %"}});
  table.columns[2].is_label = true;
  for (const Section& section : report.sections) {
    for (const auto& [attribute, groups] : section.breakdowns) {
      for (const GroupRates& group : groups) {
        add_row(table, section,
                {*section.common_threshold(), attribute, group.name, count(group.subjects),
                 count(group.scored.genuine), count(group.scored.impostor), percent(group.fmr()),
                 percent(group.fnmr()),
                 percent(metrics::share(group.failures, group.failures + group.scored.total()))});
      }
    }
  }
  return table;
}

Table inequities(const Report& report) {
  Table table = start_table(
      "How unequal the groups' rates are. Equal rates give ratios of 1 and a Gini coefficient of "
      "0. "
      "A ratio is left out where a group has no errors.",
      {label("attribute", "Attribute"),
       label("rate", "Rate"),
       {"max_over_min", "Max / min"},
       {"max_over_geometric_mean", "Max / geometric mean"},
       {"gini", "Gini"}});
  for (const Section& section : report.sections) {
    for (const auto& [attribute, groups] : section.breakdowns) {
      for (const auto& [name, rate_of] :
           {std::pair("FMR", &GroupRates::fmr), {"FNMR", &GroupRates::fnmr}}) {
        std::vector<double> rates;
        for (const GroupRates& group : groups) {
          if (const Rate rate = (group.*rate_of)()) rates.push_back(*rate);
        }
        const auto [over_min, over_mean, gini] = inequity(rates);
        add_row(table, section,
                {attribute, name, rounded(over_min, 2), rounded(over_mean, 2), rounded(gini, 3)});
      }
    }
  }
  return table;
}

}  // namespace

void Table::drop_empty_columns() {
  for (size_t column = columns.size(); column-- > 0;) {
    const auto is_empty = [&](const Row& row) {
      return std::holds_alternative<std::monostate>(row[column]);
    };
    if (!std::ranges::all_of(rows, is_empty)) continue;
    columns.erase(columns.begin() + column);
    for (Row& row : rows) row.erase(row.begin() + column);
  }
}

const std::map<std::string, TableKind>& table_kinds() {
  static const std::string attributes = "subjects or probe images whose attributes make groups";
  static const std::map<std::string, TableKind> kinds = {
      {"summary", {summary}},
      {"poses", {by_pose}},
      {"comparison", {comparison, "two runs on the same trials, with known subjects"}},
      {"transfer", {transfer, "a run with both a dev and an eval split"}},
      {"identification", {identification, "a run in which each probe meets a whole gallery", true}},
      {"demographics", {demographics, attributes, false, true}},
      {"inequity", {inequities, attributes, false, true}}};
  return kinds;
}

std::string cell_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* number = std::get_if<Rounded>(&cell))
    return fmt::format("{:.{}f}", number->value, number->decimals);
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
    for (const Result& result : section->results) {
      if (std::ranges::count(poses, result.pose) == 0) poses.insert(poses.end() - 1, result.pose);
    }
  }
  return poses;
}

std::optional<metrics::Interval> interval_of(const Result& result) {
  return result.resampled ? metrics::interval(*result.resampled, level) : std::nullopt;
}

}  // namespace face::report
