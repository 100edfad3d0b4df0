// Telling a real gain of one model over another from the luck of the subjects.
#pragma once

#include <cmath>
#include <map>

namespace face::methods {

// Whether the mean of the subjects' gains exceeds so many standard errors. The test is over
// subjects, since one subject's trials are far from independent.
inline bool gains_surely(const std::map<int, double>& gain_by_subject, double standard_errors) {
  const auto count = static_cast<double>(gain_by_subject.size());
  if (count < 2) return false;
  double mean = 0;
  double squares = 0;
  for (const auto& [subject, gain] : gain_by_subject) mean += gain / count;
  for (const auto& [subject, gain] : gain_by_subject) squares += (gain - mean) * (gain - mean);
  return mean > standard_errors * std::sqrt(squares / count / (count - 1));
}

}  // namespace face::methods
