#include "evaluation/report/demographics.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <list>
#include <set>
#include <unordered_map>

#include "evaluation/report/attributes.h"
#include "metrics/plot/axis.h"
#include "metrics/rates.h"

namespace face::report {
namespace {

constexpr size_t most_unasked_groups = 12;
constexpr size_t most_unbanded_numbers = 8;
constexpr int most_bands = 5;

// Groups are listed by `order`, then by name.
struct GroupName {
  double order = 0;
  std::string text;

  bool operator<(const GroupName& other) const {
    return std::tie(order, text) < std::tie(other.order, other.text);
  }
};

double number_in(std::string_view value) {
  double number = 0;
  std::from_chars(value.data(), value.data() + value.size(), number);
  return std::clamp(number, -1e300, 1e300);
}

// Zero if the values are few enough to be groups themselves.
double band_width(const AttributeValues& attribute) {
  if (!attribute.is_numeric) return 0;
  std::set<double> numbers;
  for (const auto& [owner, value] : attribute.values) numbers.insert(number_in(value));
  if (numbers.size() <= most_unbanded_numbers) return 0;
  return metrics::round_step(*numbers.rbegin() - *numbers.begin(), most_bands);
}

GroupName group_name(const AttributeValues& attribute, const std::string& value, double band) {
  if (band == 0) return {attribute.is_numeric ? number_in(value) : 0, value};
  const double low = std::floor(number_in(value) / band) * band + 0.0;
  return {low, fmt::format("{:g} to under {:g}", low, low + band)};
}

class Grouping {
 public:
  explicit Grouping(const AttributeValues& attribute)
      : of_images_(attribute.of_images), breakdown_{attribute.name, attribute.of_images} {
    struct Members {
      std::vector<std::string_view> owners;
      std::set<std::string_view> subjects;
    };
    const double band = band_width(attribute);
    std::map<GroupName, Members> groups;
    for (const auto& [owner, value] : attribute.values) {
      Members& members = groups[group_name(attribute, value, band)];
      members.owners.push_back(owner);
      members.subjects.insert(of_images_ ? attribute.subjects.at(owner) : owner);
    }
    Members others;
    for (auto& [name, members] : groups) {
      if (members.subjects.size() > 1) {
        add_group(name.text, members.owners, members.subjects.size());
      } else {
        others.owners.append_range(members.owners);
        others.subjects.merge(members.subjects);
      }
    }
    if (others.subjects.size() > 1) add_group("(other)", others.owners, others.subjects.size());
  }

  const Breakdown& breakdown() const { return breakdown_; }

  struct Trial {
    std::string_view gallery_subject;
    std::string_view probe_subject;
    std::string_view probe_id;
    bool genuine;
    std::optional<bool> accepted;  // nothing without a score
  };

  void add(const Trial& trial) {
    const auto probe = groups_.find(of_images_ ? trial.probe_id : trial.probe_subject);
    if (probe == groups_.end()) return;
    const auto gallery = of_images_ ? probe : groups_.find(trial.gallery_subject);
    if (gallery == groups_.end() || gallery->second != probe->second) return;
    GroupRates& group = breakdown_.groups[probe->second];
    if (!trial.accepted) {
      ++group.failures;
      return;
    }
    const auto kind = trial.genuine ? &metrics::Tally::genuine : &metrics::Tally::impostor;
    const uint32_t errors = *trial.accepted != trial.genuine ? 1 : 0;
    ++(group.scored.*kind);
    group.errors.*kind += errors;

    Pairs& pairs = pairs_[probe->second];
    const metrics::SubjectPair pair{pairs.subjects.number(trial.gallery_subject),
                                    pairs.subjects.number(trial.probe_subject)};
    metrics::PairCounts& counts =
        pairs.by_kind[trial.genuine ? 1 : 0][uint64_t{pair.gallery} << 32 | pair.probe];
    counts = {pair, counts.trials + 1, counts.errors + errors};
  }

  Breakdown finish(Job& job) && {
    for (const auto& [group, pairs] : pairs_) {
      breakdown_.groups[group].resampled_fmr = pairs.resample(false, job);
      breakdown_.groups[group].resampled_fnmr = pairs.resample(true, job);
    }
    return std::move(breakdown_);
  }

 private:
  // A group's trials, by the two subjects.
  struct Pairs {
    std::optional<metrics::ResampledRate> resample(bool genuine, Job& job) const {
      std::vector<std::string> names(subjects.size());
      for (uint32_t i = 0; i < names.size(); ++i) names[i] = subjects.name(i);
      std::vector<metrics::PairCounts> counts;
      for (const auto& [key, own] : by_kind[genuine ? 1 : 0]) counts.push_back(own);
      return metrics::resample_rate(counts, names, {}, job);
    }

    metrics::NameIndex subjects;
    std::array<std::unordered_map<uint64_t, metrics::PairCounts>, 2> by_kind;
  };

  void add_group(const std::string& name, const std::vector<std::string_view>& owners,
                 size_t subjects) {
    for (const std::string_view owner : owners) groups_[owner] = breakdown_.groups.size();
    breakdown_.groups.push_back({name, subjects});
  }

  bool of_images_;
  Breakdown breakdown_;
  std::unordered_map<std::string_view, size_t> groups_;  // by the attribute's own keys
  std::map<size_t, Pairs> pairs_;                        // by group
};

}  // namespace

std::optional<double> GroupRates::fmr() const {
  return metrics::share(errors.impostor, scored.impostor);
}
std::optional<double> GroupRates::fnmr() const {
  return metrics::share(errors.genuine, scored.genuine);
}

std::vector<Breakdown> break_down(store::Database& database, const std::string& run,
                                  const std::string& split, double threshold,
                                  const std::vector<std::string>& wanted, Job& job) {
  const std::vector<AttributeValues> attributes = read_attributes(database, run, split);
  std::list<Grouping> groupings;
  for (const AttributeValues& attribute : attributes) {
    Grouping grouping(attribute);
    const size_t groups = grouping.breakdown().groups.size();
    if (wanted.empty() ? groups > 1 && groups <= most_unasked_groups
                       : std::ranges::contains(wanted, attribute.name)) {
      groupings.push_back(std::move(grouping));
    }
  }
  if (groupings.empty()) return {};

  for (auto trial = database.query(
           "SELECT gallery_subject, probe_subject, probe_id, genuine, score >= ?3"
           " FROM main.face_scores WHERE run = ?1 AND split = ?2 AND genuine NOT NULL",
           run, split, threshold);
       trial.step();) {
    for (Grouping& grouping : groupings) {
      grouping.add({trial.text(0), trial.text(1), trial.text(2), trial.integer(3) != 0,
                    trial.is_null(4) ? std::nullopt : std::optional(trial.integer(4) != 0)});
    }
  }
  std::vector<Breakdown> breakdowns;
  breakdowns.reserve(groupings.size());
  for (Grouping& grouping : groupings) breakdowns.push_back(std::move(grouping).finish(job));
  return breakdowns;
}

std::optional<metrics::Interval> ratio_interval(std::span<const metrics::ResampledRate> rates,
                                                double level) {
  std::vector<double> lows;
  std::vector<double> highs;
  for (const metrics::ResampledRate& rate : rates) {
    // Bonferroni's correction.
    const auto own = metrics::interval(rate, 1 - (1 - level) / static_cast<double>(rates.size()));
    if (!own) return std::nullopt;
    lows.push_back(own->low);
    highs.push_back(own->high);
  }
  if (rates.size() < 2) return std::nullopt;
  const double least = std::ranges::min(lows);
  return {{std::max(1.0, std::ranges::max(lows) / std::ranges::min(highs)),
           least > 0 ? std::ranges::max(highs) / least : HUGE_VAL}};
}

Inequity inequity(const std::vector<double>& rates) {
  const auto groups = static_cast<double>(rates.size());
  if (groups < 2) return {};
  double sum = 0;
  double logarithms = 0;
  double differences = 0;
  for (const double rate : rates) {
    sum += rate;
    logarithms += std::log(rate);
    for (const double other : rates) differences += std::abs(rate - other);
  }
  const auto [least, most] = std::ranges::minmax(rates);
  if (most == 0) return {};
  const double gini = differences / (2 * (groups - 1) * sum);
  if (least == 0) return {.gini = gini};
  return {most / least, most / std::exp(logarithms / groups), gini};
}

}  // namespace face::report
