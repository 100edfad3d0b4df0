// Scoring training subjects with models that were trained without them.
#pragma once

#include <span>
#include <vector>

#include "methods/framework/calibration.h"
#include "methods/framework/corpus.h"
#include "methods/framework/scorer.h"

namespace face::methods {

// For each subject, whether it is held out.
using Fold = std::vector<bool>;

// Folds that share no subject. A large population needs only some of its subjects held out.
using Round = std::vector<Fold>;

// Impostor trials pair subjects of one fold, so a small population is dealt out several times.
// Every fold leaves two subjects in every view.
std::vector<Round> make_rounds(const Population& population, int seed);

// Trials between a few images of each subject in two views.
std::vector<Trial> compare_views(const Scorer& scorer, const View& gallery, const View& probe,
                                 size_t most_impostors, Job& job);

class CrossValidation {
 public:
  CrossValidation(Corpus corpus, std::span<const Round> rounds);

  const Corpus& corpus() const { return corpus_; }

  // The held-out trials of each of `pairs`, which are positions in the plan. A fold that cannot be
  // trained adds none. Tuning uses the first round, and keeps its decompositions for the next call.
  enum class Purpose { tuning, calibrating };
  std::vector<std::vector<Trial>> trials(std::span<const size_t> pairs, const Settings& settings,
                                         Purpose purpose, Job& job);

 private:
  struct Split {
    Corpus training;
    Corpus held_out;
    std::unique_ptr<Memo> memo = std::make_unique<Memo>();
  };

  Corpus corpus_;
  std::vector<Split> splits_;
  size_t first_round_size_;
};

}  // namespace face::methods
