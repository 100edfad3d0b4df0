// The equal error rate of scores that are needed for nothing else, in linear time.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "metrics/sort.h"

namespace face::metrics {

class UnsortedEer {
 public:
  // `score` is not NaN.
  void add(double score, bool genuine) {
    (genuine ? genuine_ : impostor_).push_back(sort_key(without_minus_zero(score)));
  }

  // Exactly what eer() gives for a set of the same scores.
  std::optional<double> finish() &&;

 private:
  std::deque<uint64_t> genuine_;  // a deque grows without copying
  std::deque<uint64_t> impostor_;
};

}  // namespace face::metrics
