// The best k subjects for one probe, found from bounds on the scores.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "store/gallery/search_block.h"

namespace face::store {

struct Hit {
  std::string subject;
  int64_t image_id = 0;
  double score = 0;
};

// An image whose score is within [low, high].
struct Candidate {
  BlockRow row;
  uint64_t subject_hash;
  double low;
  double high;
  bool is_resolved = false;
};

// Images are offered, and those that stay candidates are then resolved into hits.
class Ranking {
 public:
  explicit Ranking(size_t k) : k_(k) {}

  // k different subjects are known to score at least this, so nothing below it can rank.
  double floor() const { return floor_; }

  void offer(const Candidate& candidate);

  // Whether it is time to resolve them, to keep memory bounded when many scores are close or tied.
  bool is_crowded() const { return candidates_.size() > most_candidates(k_); }
  static size_t most_candidates(size_t k) { return 4 * k + 4096; }

  // Those that may still rank.
  std::span<Candidate> candidates();

  // Gives one of them its exact score. A NaN makes no hit.
  void resolve(Candidate& candidate, const std::string& subject, double score);

  // Drops the candidates, and keeps the best hits: by falling score, then by id, each subject once.
  void keep_best();
  std::vector<Hit> take_hits() { return std::move(hits_); }

 private:
  struct Leader {
    double low = -HUGE_VAL;
    uint64_t subject_hash = 0;
  };

  void choose_leaders();
  void raise(const Candidate& candidate);

  size_t k_;
  // The best lower bounds of k or a few more subjects, once there are k candidates. Their hashes
  // deal them into leagues, each in rising order, so that a large k is no slower to keep up; for
  // that the floor is a little lower. Hashes that collide only lower it too.
  std::vector<Leader> leaders_;
  size_t leagues_ = 0;
  size_t league_size_ = 0;
  size_t weakest_ = 0;  // the league that sets the floor
  double floor_ = -HUGE_VAL;
  std::vector<Candidate> candidates_;
  std::vector<Hit> hits_;
};

}  // namespace face::store
