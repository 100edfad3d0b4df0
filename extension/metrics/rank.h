// Where the right person comes among one probe's comparisons.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace face::metrics {

class GenuineRank {
 public:
  // `score` is not NaN.
  void add(double score, bool genuine) {
    if (best_genuine_ && score < *best_genuine_) return;
    if (genuine) {
      best_genuine_ = score;
    } else {
      rivals_.push_back(score);
    }
  }

  // One more than the impostor scores that reach the best genuine one. Nothing if there is none.
  std::optional<size_t> rank() const {
    if (!best_genuine_) return std::nullopt;
    return 1 + std::count_if(rivals_.begin(), rivals_.end(),
                             [&](double score) { return score >= *best_genuine_; });
  }

 private:
  std::optional<double> best_genuine_;
  std::vector<double> rivals_;
};

}  // namespace face::metrics
