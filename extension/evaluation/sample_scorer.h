// Scores samples with one model: it pools the images of each, and normalises over a cohort.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "evaluation/folds.h"
#include "evaluation/scoring_options.h"
#include "metrics/distributions.h"
#include "store/scoring/comparer.h"

namespace face::evaluation {

// Gathers several scores into one: their weighted mean, or with Pool::max the best.
class PooledScore {
 public:
  explicit PooledScore(Pool pool) : takes_best_(pool == Pool::max) {}

  void add(std::optional<double> score, double weight = 1);
  std::optional<double> value() const;

 private:
  bool takes_best_;
  double total_ = 0;
  double weight_ = 0;
};

class SampleScorer {
 public:
  struct Samples {
    std::vector<Sample> gallery;
    std::vector<Sample> probes;
    std::vector<Sample> cohort;
  };

  // Encodes every sample. The snapshot and the model must outlive it.
  SampleScorer(store::Snapshot& snapshot, const store::Model& model, const ScoringOptions& options,
               Samples samples);

  const std::vector<Sample>& gallery() const { return samples_.gallery; }
  const std::vector<Sample>& probes() const { return samples_.probes; }

  // Nothing if a side has no usable face, or no spread of scores against the cohort.
  std::optional<double> score(size_t gallery, size_t probe);

 private:
  struct Encoding {
    const Sample* sample;
    store::Encodings faces;   // one for each image, or one for all
    std::optional<int> view;  // if they share one
    // Its scores against the cohort, by the view of its opponent.
    std::map<std::optional<int>, std::optional<metrics::Moments>> against_cohort;
  };

  std::vector<Encoding> describe(const std::vector<Sample>& samples);
  std::vector<Encoding> pool_features(const std::vector<Sample>& samples,
                                      const std::vector<methods::Side>& sides);
  std::optional<double> raw_score(const Encoding& gallery, const Encoding& probe);
  bool are_comparable(const Encoding& gallery, const Encoding& probe) const;
  std::optional<double> standardised(double score, methods::Side side, Encoding& own,
                                     const Encoding& opponent);

  store::Snapshot& snapshot_;
  const store::Model& model_;
  store::Comparer comparer_;
  ScoringOptions options_;
  Samples samples_;
  std::vector<Encoding> gallery_;
  std::vector<Encoding> probes_;
  std::vector<Encoding> cohort_;
};

// Whether the model's features are vectors, whose mean is a face.
bool can_pool_features(const store::Model& model);

}  // namespace face::evaluation
