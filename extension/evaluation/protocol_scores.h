// Runs a protocol: trains each fold and scores its trials, one at a time. Writes nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evaluation/folds.h"
#include "store/scoring/comparer.h"
#include "support/options.h"

namespace face::evaluation {

struct EvaluationRequest {
  std::string protocol;
  std::string method;
  Options options;
  std::optional<std::string> model;  // a stored one to use instead of training
};

// A probe against one gallery image, or a claim against all of a subject's.
struct ScoredTrial {
  std::optional<int64_t> gallery_id;
  std::string_view gallery_subject;
  std::optional<double> score;
};

class ProtocolScores {
 public:
  // Checks every fold first, so that a bad protocol is refused before any training.
  ProtocolScores(store::Session& session, EvaluationRequest request);

  bool next();

  const std::string& fold() const { return fold_.name; }
  const std::string& split() const { return trials().split; }
  const store::Encoded& probe() const { return *probes_[probe_]; }
  const std::optional<std::string>& probe_pose() const { return probe_pose_; }
  const ScoredTrial& trial() const { return scored_[trial_]; }

 private:
  const FoldSplit& trials() const { return fold_.splits[split_]; }
  bool next_fold();
  bool next_split();
  bool next_probe();
  std::vector<size_t> opponents_of_probe() const;

  store::Snapshot snapshot_;
  EvaluationRequest request_;
  std::vector<std::string> folds_left_;

  ProtocolFold fold_;
  std::shared_ptr<const store::Model> model_;

  size_t split_ = 0;
  store::Encodings gallery_;
  store::Encodings probes_;
  std::vector<std::optional<size_t>> claim_of_;  // per gallery image, if it is one of several
  size_t claims_ = 0;

  size_t probe_ = 0;
  std::optional<std::string> probe_pose_;
  std::vector<ScoredTrial> scored_;
  size_t trial_ = 0;
};

}  // namespace face::evaluation
