// Walks through the genuine and the impostor scores together.
#include "metrics/roc.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace face::metrics {
namespace {

// Moves `rejected` past the scores that equal `score`.
void reject_ties(Scores scores, double score, Tally& rejected) {
  const auto pass = [&](std::span<const double> kind, uint64_t& count) {
    while (count < kind.size() && kind[count] == score) ++count;
  };
  pass(scores.genuine, rejected.genuine);
  pass(scores.impostor, rejected.impostor);
}

// Calls visit(below, up_to) with the scores below, and not above, each distinct genuine score.
template <typename Visit>
void for_each_genuine_score(Scores scores, Visit visit) {
  Tally rejected;
  while (rejected.genuine < scores.genuine.size()) {
    const double score = scores.genuine[rejected.genuine];
    while (rejected.impostor < scores.impostor.size() &&
           scores.impostor[rejected.impostor] < score) {
      ++rejected.impostor;
    }
    const Tally below = rejected;
    reject_ties(scores, score, rejected);
    visit(below, rejected);
  }
}

// Whether the second stretch of scores holds a greater share of genuine ones than the first.
bool is_richer(Tally first, Tally second) {
  return Product{first.genuine} * second.impostor < Product{second.genuine} * first.impostor;
}

// In bits, for a share of one kind's scores that sit in one bin with a share of the other's.
double cost_of_bin(double own, double other) {
  return own > 0 ? own * std::log2(1 + other / own) : 0;
}

// Of ROC points that come by rising threshold, each as the trials that it rejects.
class Hull {
 public:
  void add(Tally corner) {
    while (corners_.size() > 1 &&
           !is_richer(corners_.back() - corners_[corners_.size() - 2], corner - corners_.back())) {
      corners_.pop_back();
    }
    corners_.push_back(corner);
  }

  double eer() const {
    const Tally all = corners_.back();
    const auto after = std::partition_point(
        corners_.begin(), corners_.end(), [&](Tally corner) { return imbalance(corner, all) < 0; });
    return Crossing{.before = *(after - 1), .after = *after, .all = all}.interpolated();
  }

  double min_cllr() const {
    double cost = 0;
    for (size_t i = 1; i < corners_.size(); ++i) {
      const Tally bin = corners_[i] - corners_[i - 1];
      const double genuine = static_cast<double>(bin.genuine) / corners_.back().genuine;
      const double impostor = static_cast<double>(bin.impostor) / corners_.back().impostor;
      cost += cost_of_bin(genuine, impostor) + cost_of_bin(impostor, genuine);
    }
    return cost / 2;
  }

 private:
  std::vector<Tally> corners_ = {Tally()};
};

}  // namespace

bool RocWalk::next() {
  if (finished_ || !scores_.has_both_kinds()) return false;
  if (threshold_) reject_ties(scores_, *threshold_, rejected_);
  const std::span genuine = scores_.genuine.subspan(rejected_.genuine);
  const std::span impostor = scores_.impostor.subspan(rejected_.impostor);
  finished_ = genuine.empty() && impostor.empty();
  if (threshold_ == HUGE_VAL) {
    threshold_.reset();
  } else {
    threshold_ = std::min(genuine.empty() ? HUGE_VAL : genuine.front(),
                          impostor.empty() ? HUGE_VAL : impostor.front());
  }
  return true;
}

double RocWalk::fmr() const {
  return static_cast<double>(scores_.impostor.size() - rejected_.impostor) /
         scores_.impostor.size();
}

double RocWalk::fnmr() const {
  return static_cast<double>(rejected_.genuine) / scores_.genuine.size();
}

RocMeasures roc_measures(Scores scores) {
  if (!scores.has_both_kinds()) return {};
  const Tally all = all_scores(scores);
  Hull hull;
  Product twice_the_wins = 0;
  for_each_genuine_score(scores, [&](Tally below, Tally up_to) {
    hull.add(below);
    twice_the_wins += Product{up_to.genuine - below.genuine} * (below.impostor + up_to.impostor);
  });
  hull.add(all);
  return {static_cast<double>(twice_the_wins) / (2.0 * all.genuine * all.impostor), hull.eer(),
          hull.min_cllr()};
}

}  // namespace face::metrics
