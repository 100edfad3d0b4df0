// How a fusion turns its members' scores into one, for one pair of views (Kim & Kittler, Eq. 6).
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "model/scorer.h"

namespace face::methods {

inline constexpr size_t most_members = 16;

struct Combiner {
  // The values of a fusion's option `rule`. Models store a position here: add to the end only.
  struct Choice {
    std::string_view name;
    Rule rule;
  };
  static constexpr std::array<Choice, 6> choices = {{{"weighted", Rule::total},
                                                     {"sum", Rule::total},
                                                     {"product", Rule::product},
                                                     {"max", Rule::max},
                                                     {"min", Rule::min},
                                                     {"median", Rule::median}}};

  struct Input {
    Calibration confidence;  // takes the member's lowest and highest score in training to 0 and 1
    double weight = 1;       // not negative; 1 for every choice but `weighted`
  };

  uint8_t choice = 0;
  std::vector<Input> inputs;
  Calibration calibration;

  Rule rule() const { return choices.at(choice).rule; }

  double operator()(std::span<const double> scores) const;

  // The same, from the templates of the members that have weight, laid side by side. It is a single
  // inner product if the rule is `total` and each of those members is one.
  Scorer compile(std::span<const Scorer* const> members) const;

  //   uint8 choice, double slope, double intercept
  //   for each member: double slope, double intercept, double weight
  void write(ByteWriter& writer) const;
  static Combiner read(ByteReader& reader, size_t members);
};

}  // namespace face::methods
