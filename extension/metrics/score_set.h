// The scores of a set of trials, sorted, from which every error rate is computed.
#pragma once

#include <optional>
#include <string_view>

#include "support/bytes.h"

namespace face::metrics {

class ScoreSet {
 public:
  static ScoreSet parse(ByteView blob);
  Bytes serialise() const;
};

class ScoreSetBuilder {
 public:
  // A NaN score is a failure to acquire.
  void add(double score, bool genuine);
  void add(double score, bool genuine, std::string_view gallery_subject,
           std::string_view probe_subject);
  ScoreSet finish() &&;
};

// Nothing without both a genuine and an impostor score.
std::optional<double> eer(const ScoreSet& scores);

}  // namespace face::metrics
