// Scoring training subjects with models that were trained without them.
#pragma once

#include <span>
#include <vector>

#include "methods/framework/calibration.h"
#include "methods/framework/corpus.h"

namespace face::methods {

// For each subject, whether it is held out.
using Fold = std::vector<bool>;

// Disjoint folds, each of which leaves two subjects in every view. A large population needs only
// some of its subjects held out.
std::vector<Fold> make_folds(const Population& population, int seed);

class CrossValidation {
 public:
  CrossValidation(Corpus corpus, std::span<const Fold> folds);

  const Corpus& corpus() const { return corpus_; }

  enum class Decompositions { keep, release };

  // The held-out trials of each of `pairs`, which are positions in the plan. A fold that cannot be
  // trained adds none. Decompositions that are kept speed up the next call.
  std::vector<std::vector<Trial>> trials(std::span<const size_t> pairs, const Settings& settings,
                                         Decompositions decompositions, Job& job,
                                         std::string_view stage);

 private:
  struct Split {
    Corpus training;
    Corpus held_out;
    std::unique_ptr<Memo> memo = std::make_unique<Memo>();
  };

  Corpus corpus_;
  std::vector<Split> splits_;
};

}  // namespace face::methods
