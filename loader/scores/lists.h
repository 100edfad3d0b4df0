// pyeer's way: one file of genuine scores, and one of impostor scores or of their counts.
#pragma once

#include <optional>

#include "loader/scores/table.h"

namespace face::loader {

// Reads lists, all the genuine ones first.
class ListReader {
 public:
  // In a histogram, line k, from 0, counts the impostor scores that equal k. Left unsaid, a list
  // that looks like one is an error.
  explicit ListReader(std::optional<bool> histogram) : histogram_(histogram) {}

  // `trial` has the list's kind.
  void read(ScoreTable& list, ScoreRow trial, const TrialSink& sink);

 private:
  std::optional<bool> histogram_;
  double highest_genuine_ = 0;
  bool genuine_are_whole_ = true;
};

}  // namespace face::loader
