#include "loader/scores/lists.h"

#include <algorithm>
#include <cmath>

namespace face::loader {
namespace {

constexpr double max_counted_scores = 200'000'000;
constexpr size_t fewest_bins = 20;

bool is_whole(double value) { return value >= 0 && value == std::floor(value); }

void expand_histogram(ScoreTable& list, ScoreRow trial, const TrialSink& sink) {
  std::vector<double> counts;
  double total = 0;
  while (list.next(trial)) {
    total += trial.score;
    if (!is_whole(trial.score)) list.rows().fail("{} is not a count", trial.score);
    if (total > max_counted_scores) list.rows().fail("the counts exceed {}", max_counted_scores);
    counts.push_back(trial.score);
  }
  for (size_t bin = 0; bin < counts.size(); ++bin) {
    trial.score = static_cast<double>(bin);
    for (auto left = static_cast<size_t>(counts[bin]); left > 0; --left) sink(trial);
  }
}

}  // namespace

void ListReader::read(ScoreTable& list, ScoreRow trial, const TrialSink& sink) {
  if (!trial.genuine && histogram_ == true) return expand_histogram(list, trial, sink);
  size_t lines = 0;
  size_t last_zeros = 0;
  double highest = 0;
  bool whole = true;
  while (list.next(trial)) {
    sink(trial);
    ++lines;
    last_zeros = trial.score == 0 ? last_zeros + 1 : 0;
    highest = std::max(highest, trial.score);
    whole = whole && is_whole(trial.score);
  }
  if (trial.genuine) {
    highest_genuine_ = std::max(highest_genuine_, highest);
    genuine_are_whole_ = genuine_are_whole_ && whole;
    return;
  }
  // Counts tend to dwarf the scores, and to end in the empty bins that no impostor reaches.
  const bool like_counts =
      highest > 2 * highest_genuine_ || (last_zeros > lines / 10 && last_zeros < lines);
  if (!histogram_ && whole && genuine_are_whole_ && lines >= fewest_bins && like_counts) {
    list.rows().fail(
        "these whole numbers may be impostor scores, or a histogram of them; pass --no-histogram "
        "or --histogram");
  }
}

}  // namespace face::loader
