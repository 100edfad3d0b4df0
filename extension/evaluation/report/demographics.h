// Error rates by group, all at one threshold.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/bootstrap.h"
#include "metrics/equal_error.h"
#include "store/db/database.h"

namespace face::report {

// A trial is in its probe's group. For an attribute of subjects, the gallery subject must be in
// that group too, since false matches are likeliest between people who are alike.
struct GroupRates {
  std::string name;
  size_t subjects = 0;
  metrics::Tally scored;
  metrics::Tally errors;
  size_t failures = 0;
  std::optional<metrics::ResampledRate> resampled_fmr;
  std::optional<metrics::ResampledRate> resampled_fnmr;

  std::optional<double> fmr() const;
  std::optional<double> fnmr() const;
};

struct Breakdown {
  std::string attribute;
  bool of_images = false;  // or else of subjects
  std::vector<GroupRates> groups;
};

// By the attributes `wanted`, or else by each that makes a few groups. Numbers are put in bands.
// Values that only one subject has are gathered as "(other)", so that no group is a person.
std::vector<Breakdown> break_down(store::Database& database, const std::string& run,
                                  const std::string& split, double threshold,
                                  const std::vector<std::string>& wanted, Job& job);

// How unequal some groups' rates are. The ratios are absent where a rate is 0.
struct Inequity {
  std::optional<double> max_over_min;
  std::optional<double> max_over_geometric_mean;
  std::optional<double> gini;  // 0 if all are equal, 1 if one group has every error
};

Inequity inequity(const std::vector<double>& rates);

// The least and the greatest max/min that intervals which hold for all groups at once allow. Chance
// alone makes the ratio itself exceed 1, and hardly its low end. The high end may be infinite.
std::optional<metrics::Interval> ratio_interval(std::span<const metrics::ResampledRate> rates,
                                                double level);

}  // namespace face::report
