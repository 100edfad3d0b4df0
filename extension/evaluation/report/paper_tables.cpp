// The tables that papers print: LFW's accuracy, IJB's TAR and FNIR, and methods by protocols.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "evaluation/report/table_parts.h"
#include "evaluation/run_plan.h"
#include "metrics/rates.h"

namespace face::report {
namespace {

struct Spread {
  double mean;
  double deviation;  // of a sample: the divisor is one less than the number of folds
};

std::optional<Spread> accuracy_of(const Section& section) {
  const auto folds = static_cast<double>(section.folds.size());
  double sum = 0;
  for (const FoldResult& fold : section.folds) {
    if (!fold.accuracy) return std::nullopt;
    sum += *fold.accuracy;
  }
  if (folds < 2) return std::nullopt;
  double squares = 0;
  for (const FoldResult& fold : section.folds) squares += std::pow(*fold.accuracy - sum / folds, 2);
  return {{sum / folds, std::sqrt(squares / (folds - 1))}};
}

// A rate at the threshold of a target, such as TAR at an FAR.
struct Operating {
  Rate rate;            // nothing if the trials are too few to allow one error
  uint64_t errors = 0;  // that the target allows
  uint64_t trials = 0;  // of the kind that the target is a share of

  Cell cell() const { return rate ? Rounded{100 * *rate, 2, errors < enough_errors} : Cell(); }
};

// TAR and FNIR are laid out alike.
struct OperatingKind {
  std::string caption;
  Column target;
  Column rate;
  Column trials;
  Column errors;
  std::vector<double> Scope::* asked;
  std::optional<Operating> (*at)(const Section&, double target);  // nothing if it does not apply
};

std::optional<Operating> tar_at(const Section& section, double far) {
  const uint64_t impostors =
      section.overall().scored.impostor + section.overall().failures.impostor;
  const std::optional<metrics::TrueAccepts>& found = section.pooled.tars.at(far);
  return {{found ? Rate(found->rate) : std::nullopt, found ? found->false_accepts : 0, impostors}};
}

const IdentificationRates* identification_of(const Section& section) {
  const auto found = section.identification.find(all_poses);
  return found == section.identification.end() || found->second.cmc.empty() ? nullptr
                                                                            : &found->second;
}

std::optional<Operating> fnir_at(const Section& section, double fpir) {
  const IdentificationRates* rates = identification_of(section);
  if (rates == nullptr || rates->non_mated == 0) return std::nullopt;
  return {
      {rates->fnirs.at(fpir), metrics::errors_allowed(rates->non_mated, fpir), rates->non_mated}};
}

const OperatingKind tar_kind = {
    "True accept rate (%) at each false accept rate (FAR), over the trials of all folds. A trial "
    "without a score is rejected.",
    label("far", "FAR"),
    success_rate("tar_percent", "TAR %"),
    {"impostor", "Impostor"},
    {"false_accepts", "False accepts"},
    &Scope::fars,
    tar_at};

const OperatingKind fnir_kind = {
    "False negative identification rate (%) at rank 1, at each false positive identification rate "
    "(FPIR), over the probes of all folds.",
    label("fpir", "FPIR"),
    error_rate("fnir_percent", "FNIR %"),
    {"non_mated", "Non-mated"},
    {"false_positives", "False positives"},
    &Scope::fpirs,
    fnir_at};

// Those asked for, or else the usual ones that some run resolves; but at least one.
std::vector<double> targets_of(const Report& report, const OperatingKind& kind) {
  const std::vector<double>& asked = report.scope.*kind.asked;
  std::vector<double> targets = targets_or_usual(asked);
  const auto resolves_last = [&](const Section& section) {
    return kind.at(section, targets.back()).value_or(Operating()).rate.has_value();
  };
  while (asked.empty() && targets.size() > 1 &&
         std::ranges::none_of(report.sections, resolves_last))
    targets.pop_back();
  return targets;
}

Table operating_table(const Report& report, const OperatingKind& kind) {
  Table table = start_table(
      kind.caption,
      {kind.target, kind.rate, kind.trials, kind.errors, {"too_few_trials", "Too few"}});
  const std::vector<double> targets = targets_of(report, kind);
  for (const Section& section : report.sections) {
    for (const double target : targets) {
      if (const auto point = kind.at(section, target)) {
        add_row(table, section,
                {target, point->cell(), count(point->trials), count(point->errors),
                 count(point->errors < enough_errors ? 1 : 0)});
      }
    }
  }
  return table;
}

Table operating_matrix(const Report& report, const OperatingKind& kind) {
  const std::vector<double> targets = targets_of(report, kind);
  std::vector<Column> columns;
  columns.reserve(targets.size());
  for (const double target : targets) {
    columns.push_back({fmt::format("{:g}", target),
                       fmt::format("{} {:g}", kind.target.heading, target), false,
                       kind.rate.better});
  }
  Table table = start_table(kind.caption, columns);
  bool lacks_some = false;
  for (const Section& section : report.sections) {
    Row cells;
    for (const double target : targets) {
      const auto point = kind.at(section, target);
      if (point) cells.push_back(point->rate ? point->cell() : "n/a");
      lacks_some = lacks_some || (point && !point->rate);
    }
    if (!cells.empty()) add_row(table, section, std::move(cells));
  }
  if (lacks_some) table.notes.emplace_back("n/a: too few trials for that rate to allow one error.");
  return table;
}

// What a run is called, apart from its protocol.
std::string system_of(const Section& section) {
  const std::string prefix = section.provenance.protocol + '/';
  return section.run.substr(section.run.starts_with(prefix) ? prefix.size() : 0);
}

std::vector<const Section*> tested_on_protocols(const Report& report) {
  std::vector<const Section*> sections;
  for (const Section& section : report.sections) {
    if (section.split == "eval" && !section.provenance.protocol.empty())
      sections.push_back(&section);
  }
  return sections;
}

double far_by_protocols(const Scope& scope) {
  return scope.fars.empty() ? 1e-3 : scope.fars.front();
}

Cell measure_of(const Section& section, std::string_view measure, const Scope& scope) {
  if (measure == "eer") return percent(section.overall().eer);
  if (measure == "tar") return tar_at(section, far_by_protocols(scope))->cell();
  if (measure == "accuracy") {
    const std::optional<Spread> accuracy = accuracy_of(section);
    return accuracy ? percent(accuracy->mean) : Cell();
  }
  const IdentificationRates* rates = identification_of(section);
  return rates != nullptr ? percent(rates->cmc.front()) : Cell();
}

// The first that every run has.
std::string_view usual_measure(const std::vector<const Section*>& sections, const Scope& scope) {
  for (const std::string_view measure : measures) {
    const auto has_it = [&](const Section* section) {
      return std::holds_alternative<Rounded>(measure_of(*section, measure, scope));
    };
    if (std::ranges::all_of(sections, has_it)) return measure;
  }
  return "eer";
}

std::string measure_in_words(std::string_view measure, const Scope& scope) {
  if (measure == "rank1") return "Rank-1 identification rate (%)";
  if (measure == "accuracy") return "Accuracy (%), as the mean over the folds,";
  if (measure == "eer") return "Equal error rate (%)";
  return fmt::format("True accept rate (%) at a false accept rate of {:g},",
                     far_by_protocols(scope));
}

// How many letters all the names start with, up to a / or a -.
size_t common_prefix(const std::vector<std::string>& names) {
  size_t length = names.front().size();
  for (const std::string& name : names)
    length =
        std::min<size_t>(length, std::ranges::mismatch(name, names.front()).in1 - name.begin());
  const size_t cut = names.front().substr(0, length).find_last_of("/-");
  const auto is_whole = [&](const std::string& name) { return name.size() == cut + 1; };
  return names.size() < 2 || cut == std::string::npos || std::ranges::any_of(names, is_whole)
             ? 0
             : cut + 1;
}

}  // namespace

Table accuracy_table(const Report& report) {
  Table table = start_table(
      "Accuracy: the mean over the folds, with its standard deviation (SD) and standard error "
      "(SE). "
      "Each fold is decided at the threshold that is most accurate on the others. A trial without "
      "a "
      "score is rejected.",
      {success_rate("accuracy_percent", "Accuracy %"),
       {"sd_percent", "SD"},
       {"se_percent", "SE"},
       {"folds", "Folds"},
       {"trials", "Trials"},
       {"unscored", "Unscored"}});
  for (const Section& section : report.sections) {
    const std::optional<Spread> accuracy = accuracy_of(section);
    if (!accuracy) continue;
    const PoseResult& all = section.overall();
    add_row(table, section,
            {percent(accuracy->mean), percent(accuracy->deviation),
             percent(accuracy->deviation / std::sqrt(section.folds.size())),
             count(section.folds.size()), count(all.scored.total() + all.failures.total()),
             count(all.failures.total())});
  }
  return table;
}

Table folds_table(const Report& report) {
  Table table = start_table(
      "Each fold's accuracy, at the threshold that is most accurate on the others, and its EER.",
      {label("fold", "Fold"),
       {"threshold", "Threshold"},
       success_rate("accuracy_percent", "Accuracy %"),
       error_rate("eer_percent", "EER %"),
       {"genuine", "Genuine"},
       {"impostor", "Impostor"},
       {"unscored", "Unscored"}});
  for (const Section& section : report.sections) {
    for (const FoldResult& fold : section.folds) {
      add_row(table, section,
              {fold.fold, if_known(fold.threshold), percent(fold.accuracy), percent(fold.eer),
               count(fold.scored.genuine), count(fold.scored.impostor), count(fold.failures)});
    }
  }
  return table;
}

Table tar_table(const Report& report) { return operating_table(report, tar_kind); }
Table tar_matrix(const Report& report) { return operating_matrix(report, tar_kind); }
Table fnir_table(const Report& report) { return operating_table(report, fnir_kind); }
Table fnir_matrix(const Report& report) { return operating_matrix(report, fnir_kind); }

Table protocols_table(const Report& report) {
  std::vector<Column> columns = {label("method", "Method"), label("protocol", "Protocol")};
  for (const std::string_view measure : measures)
    columns.push_back({fmt::format("{}_percent", measure), std::string(measure)});
  Table table = start_table("Each method on each protocol.", columns);
  for (const Section* section : tested_on_protocols(report)) {
    Row cells = {system_of(*section), section->provenance.protocol};
    for (const std::string_view measure : measures)
      cells.push_back(measure_of(*section, measure, report.scope));
    add_row(table, *section, std::move(cells));
  }
  return table;
}

Table protocols_matrix(const Report& report) {
  const std::vector<const Section*> sections = tested_on_protocols(report);
  if (sections.empty()) return {};
  const std::string_view measure = report.scope.measure.empty()
                                       ? usual_measure(sections, report.scope)
                                       : std::string_view(report.scope.measure);
  std::vector<std::string> protocols;
  for (const Section* section : sections) {
    if (!std::ranges::contains(protocols, section->provenance.protocol))
      protocols.push_back(section->provenance.protocol);
  }
  std::ranges::sort(protocols, evaluation::protocol_comes_before);
  const size_t prefix = common_prefix(protocols);
  Table table{
      fmt::format("{} of each method on each protocol{}.", measure_in_words(measure, report.scope),
                  prefix == 0 ? "" : " of " + protocols.front().substr(0, prefix - 1)),
      {label("method", "Method")}};
  for (const std::string& protocol : protocols) {
    const std::string name = protocol.substr(prefix);
    table.columns.push_back(measure == "eer" ? error_rate(name, name) : success_rate(name, name));
  }
  for (const Section* section : sections) {
    const std::string system = system_of(*section);
    const size_t column =
        1 + (std::ranges::find(protocols, section->provenance.protocol) - protocols.begin());
    auto row = std::ranges::find_if(table.rows, [&](const Row& other) {
      return cell_text(other[0]) == system && std::holds_alternative<std::monostate>(other[column]);
    });
    if (row == table.rows.end()) row = table.rows.emplace(row, table.columns.size());
    row->front() = system;
    (*row)[column] = measure_of(*section, measure, report.scope);
  }
  return table;
}

}  // namespace face::report
