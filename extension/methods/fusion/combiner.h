// How a fusion turns its members' scores into one, for one pair of views (Kim & Kittler, Eq. 6).
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "methods/algebra/matrix.h"
#include "methods/framework/calibration.h"
#include "support/bytes.h"

namespace face::methods {

// Stored in models: add to the end only.
enum class FusionRule : uint8_t { weighted, sum, product, max, min, median };

// In the order of FusionRule.
std::vector<std::string_view> fusion_rule_names();

inline constexpr size_t most_members = 16;

// Trials among subjects that no member was trained on.
struct Evidence {
  std::vector<Trial> trials;  // their own scores are unset
  Matrix scores;              // a row for each member, a column for each trial
};

struct Combiner {
  struct Input {
    Calibration confidence;  // takes the member's lowest and highest score in the evidence to 0, 1
    double weight = 1;       // not negative; 1 for every rule but `weighted`
  };

  FusionRule rule = FusionRule::weighted;
  std::vector<Input> inputs;
  Calibration calibration;

  // Needs at least one trial. Empty `weights` are learnt, if the rule has any.
  static Combiner fit(FusionRule rule, std::span<const double> weights, const Evidence& evidence);

  // Whether the result is a straight line in each score.
  bool is_linear() const { return rule == FusionRule::weighted || rule == FusionRule::sum; }
  double operator()(std::span<const double> scores) const;

  // The evidence's trials with their combined scores.
  std::vector<Trial> combine(const Evidence& evidence) const;

  // The same for learnt weights, but each trial's are learnt again without its two subjects.
  std::vector<Trial> combine_held_out(const Evidence& evidence, uint64_t seed) const;

  //   uint8 rule, double slope, double intercept
  //   for each member: double slope, double intercept, double weight
  void write(ByteWriter& writer) const;
  static Combiner read(ByteReader& reader, size_t members);
};

}  // namespace face::methods
