// Scoring training subjects with models that were trained without them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/scorer.h"
#include "training/calibration.h"
#include "training/corpus.h"
#include "training/folds.h"

namespace face::methods {

// The one loop over folds: calls try_pair(fold, pair) for each of both, on all threads, and gathers
// the trials by pair. `finish` is told when a fold is done with.
TrialsByPair cross_validate(size_t folds, size_t pairs,
                            const std::function<std::vector<Trial>(size_t, size_t)>& try_pair,
                            Job& job, std::string_view stage,
                            const std::function<void(size_t)>& finish = {});

// Tuning uses the first round only. It and comparing keep their decompositions for the next call.
enum class Purpose { tuning, comparing, calibrating };

class CrossValidation {
 public:
  CrossValidation(Corpus corpus, std::span<const Round> rounds, size_t impostors_per_fold = 4000);

  const Corpus& corpus() const { return corpus_; }

  // The held-out trials of each of `pairs`, which are positions in the plan. A fold that cannot be
  // trained adds none.
  TrialsByPair trials(std::span<const size_t> pairs, const Settings& settings, Purpose purpose,
                      Job& job);

 private:
  struct Split {
    Corpus training;
    Corpus held_out;
    std::unique_ptr<Memo> memo = std::make_unique<Memo>();
  };

  Corpus corpus_;
  std::vector<Split> splits_;
  size_t first_round_size_;
  size_t impostors_per_fold_;
};

}  // namespace face::methods
