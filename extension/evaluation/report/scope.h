// What a report is asked for.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace face::report {

// What to compute beyond the verification results.
struct Scope {
  std::vector<std::string> runs;        // none: all
  std::vector<std::string> attributes;  // none: each that makes a few groups
  double fmr = 0.01;                    // sets the groups' common threshold
  std::optional<double> dev_fmr;        // sets the development set's, in place of its EER
  std::vector<double> fars;             // none: the powers of ten that some run resolves
  std::vector<double> fpirs;            // likewise
  std::string measure;                  // of the table by protocols; empty: the usual one
  bool intervals = true;
  bool accuracy = false;  // even where the two kinds of trial are not equally many
  bool figures = false;
  bool identification = false;
  bool demographics = false;
  bool faces = false;

  bool needs_database() const { return identification || demographics || faces; }
};

// Those that are asked for, or else the powers of ten from 0.1 down.
inline std::vector<double> targets_or_usual(const std::vector<double>& asked) {
  return asked.empty() ? std::vector{1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7} : asked;
}

}  // namespace face::report
