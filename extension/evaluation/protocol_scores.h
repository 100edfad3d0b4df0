// Runs a protocol: trains each fold and scores its trials, one at a time. Writes nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "evaluation/overlap.h"
#include "evaluation/sample_scorer.h"
#include "store/records/scores.h"

namespace face::evaluation {

struct EvaluationRequest {
  std::string protocol;
  std::string method;
  Options options;
  std::optional<std::string> model;  // a stored one to use instead of training
};

class ProtocolScores {
 public:
  // Checks every fold first, so that a bad protocol is refused before any training.
  ProtocolScores(store::Session& session, EvaluationRequest request);

  bool next();

  // Without a run. A template goes by its label, and a claim on several images by its subject.
  const store::ScoreRow& trial() const { return scored_[trial_]; }

  // In place of those two: the trials of up to `probes` more probes, all of one split. They are
  // valid until the next call. False when none is left.
  bool next_block(size_t probes, std::vector<store::ScoreRow>& block);

  const Overlap& overlap() const { return overlap_; }

  // Told of each fold's model, and of how it is used, before the fold's first trial.
  std::function<void(const std::string& fold, ByteView model, const ScoringOptions&)> on_fold;
  bool by_pose = false;  // a split's probes come pose by pose, and not in the protocol's order

 private:
  const FoldSplit& trials() const { return fold_.splits[split_]; }
  bool next_fold();
  bool next_split();
  bool next_probe();
  void find_claims(std::vector<Sample>& gallery);
  void index_gallery();
  std::vector<size_t> listed_templates(const Sample& probe) const;
  std::vector<size_t> opponents_of(const Sample& probe) const;

  store::Snapshot snapshot_;
  EvaluationRequest request_;
  ScoringOptions options_;
  Originals originals_;
  Overlap overlap_;
  std::vector<std::string> folds_left_;

  ProtocolFold fold_;
  std::shared_ptr<const store::Model> model_;

  size_t split_ = 0;
  std::optional<SampleScorer> scorer_;
  bool lists_templates_ = false;
  std::vector<std::optional<size_t>> claim_of_;  // per gallery sample, if it is one of several
  size_t claims_ = 0;
  // Places among the gallery's samples.
  std::unordered_multimap<int64_t, size_t> by_original_;
  std::unordered_map<int64_t, size_t> by_image_;
  std::unordered_map<std::string_view, size_t> by_name_;

  size_t probe_ = 0;
  std::vector<store::ScoreRow> scored_;
  size_t trial_ = 0;
};

}  // namespace face::evaluation
