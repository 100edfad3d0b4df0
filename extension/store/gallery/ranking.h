// The best k subjects for one probe, found from bounds on the scores.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "support/bytes.h"

namespace face::store {

struct Hit {
  std::string subject;
  int64_t image_id = 0;
  double score = 0;
};

// A face whose subject is not known competes alone.
inline uint64_t candidate_hash(std::string_view subject, int64_t image_id) {
  return hash64(bytes_of(subject), subject.empty() ? image_id : 0);
}

class Ranking {
 public:
  using Rescore = std::function<std::optional<Hit>(int64_t image_id)>;

  explicit Ranking(size_t k) : k_(k) {}

  // k different subjects are known to score at least this, so nothing below it can rank.
  double floor() const { return floor_; }

  // The image's score is within [low, high]. Subjects whose hashes collide only lower the floor.
  void offer(int64_t image_id, uint64_t subject_hash, double low, double high);

  // Whether settle() is due, to keep memory bounded when many scores are close or tied.
  bool is_crowded() const { return candidates_.size() > most_candidates(k_); }
  static size_t most_candidates(size_t k) { return 4 * k + 4096; }

  // Scores exactly each candidate that may still rank. Returns the best so far: by falling score,
  // then by id, each subject once.
  const std::vector<Hit>& settle(const Rescore& rescore);

 private:
  struct Candidate {
    int64_t image_id;
    uint64_t subject_hash;
    double high;
  };

  void raise(uint64_t subject_hash, double low);

  size_t k_;
  double floor_ = -HUGE_VAL;
  std::set<std::pair<double, uint64_t>> leaders_;  // at most k, lowest first
  std::unordered_map<uint64_t, double> low_of_leader_;
  std::vector<Candidate> candidates_;
  std::vector<Hit> hits_;
};

}  // namespace face::store
