// The equal error rate of scores that are needed for nothing else, in linear time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "metrics/sort.h"

namespace face::metrics {

class UnsortedEer {
 public:
  // `score` is not NaN.
  void add(double score, bool genuine) {
    Keys& keys = kinds_[genuine ? 1 : 0];
    if (keys.open.size() == keys.open.capacity()) keys.start_block();
    keys.open.push_back(sort_key(without_minus_zero(score)));
  }

  // Exactly what eer() gives for a set of the same scores.
  std::optional<double> finish() &&;

 private:
  using Block = std::vector<uint64_t>;

  // Kept in blocks, so that growing copies nothing.
  struct Keys {
    void start_block();

    std::vector<Block> full;
    Block open;
  };

  std::array<Keys, 2> kinds_;  // impostor, genuine
};

}  // namespace face::metrics
