// Sorting trials.
#include "metrics/sort.h"

#include <algorithm>
#include <tuple>

namespace face::metrics {

void sort(Trials& trials) {
  if (trials.pairs.empty()) return std::sort(trials.scores.begin(), trials.scores.end());
  std::vector<std::tuple<double, uint32_t, uint32_t>> rows(trials.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = {trials.scores[i], trials.pairs[i].gallery, trials.pairs[i].probe};
  }
  std::sort(rows.begin(), rows.end());
  for (size_t i = 0; i < rows.size(); ++i) {
    std::tie(trials.scores[i], trials.pairs[i].gallery, trials.pairs[i].probe) = rows[i];
  }
}

}  // namespace face::metrics
