// The scores of a set of trials, sorted, from which every error rate is computed.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/name_index.h"
#include "support/bytes.h"

namespace face::metrics {

// All that most metrics need of a score set: a view of its scores, each kind ascending.
struct Scores {
  std::span<const double> genuine;
  std::span<const double> impostor;
  uint64_t failures = 0;  // trials without a score

  bool has_both_kinds() const { return !genuine.empty() && !impostor.empty(); }
};

// Who was compared in a trial: indexes into ScoreSet::subjects.
struct SubjectPair {
  uint32_t gallery;
  uint32_t probe;

  bool operator==(const SubjectPair&) const = default;
};

// The trials of one kind, genuine or impostor.
struct TrialsOfKind {
  std::vector<double> scores;      // ascending, ties in the order of their pairs; no NaN
  std::vector<SubjectPair> pairs;  // one per score, or none if the set has no subjects
  uint64_t failures = 0;           // trials without a score

  size_t size() const { return scores.size(); }
  bool operator==(const TrialsOfKind&) const = default;
};

// Equal collections of trials give equal sets and equal blobs, whatever their order.
struct ScoreSet {
  TrialsOfKind genuine;
  TrialsOfKind impostor;
  std::vector<std::string> subjects;  // ascending; none unless every score came with both

  static ScoreSet parse(ByteView blob);
  Bytes serialise() const;

  operator Scores() const {
    return {genuine.scores, impostor.scores, genuine.failures + impostor.failures};
  }
  bool operator==(const ScoreSet&) const = default;
};

// The scores of a blob, without their subjects, read in place if they can be. The blob must outlive
// this object.
class ScoresInBlob {
 public:
  explicit ScoresInBlob(ByteView blob);
  ScoresInBlob(const ScoresInBlob&) = delete;

  operator Scores() const { return scores_; }

 private:
  ScoreSet copied_;
  Scores scores_;
};

class ScoreSetBuilder {
 public:
  // A NaN score is a failure to acquire.
  void add(double score, bool genuine);
  void add(double score, bool genuine, std::string_view gallery_subject,
           std::string_view probe_subject);
  void add(const ScoreSet& scores);
  ScoreSet finish() &&;

 private:
  TrialsOfKind& trials(bool genuine) { return genuine ? genuine_ : impostor_; }
  void forget_subjects();

  TrialsOfKind genuine_;  // in the order added
  TrialsOfKind impostor_;
  NameIndex subjects_;
  bool knows_subjects_ = true;
};

// Nothing without both a genuine and an impostor score.
std::optional<double> eer(Scores scores);

}  // namespace face::metrics
