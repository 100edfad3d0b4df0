#include "store/gallery/ranking.h"

#include <algorithm>
#include <unordered_set>

namespace face::store {

void Ranking::offer(int64_t image_id, uint64_t subject_hash, double low, double high) {
  if (!(high >= floor_)) return;
  candidates_.push_back({image_id, subject_hash, high});
  raise(subject_hash, low);
}

void Ranking::raise(uint64_t subject_hash, double low) {
  if (!(low > floor_)) return;
  auto place = low_of_leader_.find(subject_hash);
  if (place != low_of_leader_.end() && place->second >= low) return;
  if (place == low_of_leader_.end() && leaders_.size() < k_) {
    leaders_.emplace(low, subject_hash);
    low_of_leader_.emplace(subject_hash, low);
  } else {
    // Takes over the nodes of its own lower bound, or else of the lowest leader's.
    if (place == low_of_leader_.end()) place = low_of_leader_.find(leaders_.begin()->second);
    auto leader = leaders_.extract({place->second, place->first});
    auto entry = low_of_leader_.extract(place);
    leader.value() = {low, subject_hash};
    entry.key() = subject_hash;
    entry.mapped() = low;
    leaders_.insert(std::move(leader));
    low_of_leader_.insert(std::move(entry));
  }
  if (leaders_.size() == k_) floor_ = leaders_.begin()->first;
}

const std::vector<Hit>& Ranking::settle(const Rescore& rescore) {
  std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.high < floor_; });
  std::ranges::sort(candidates_, std::greater(), &Candidate::high);
  for (const Candidate& candidate : candidates_) {
    if (candidate.high < floor_) break;
    std::optional<Hit> hit = rescore(candidate.image_id);
    if (!hit || !(hit->score >= floor_)) continue;
    raise(candidate.subject_hash, hit->score);
    hits_.push_back(std::move(*hit));
  }
  candidates_.clear();

  std::ranges::sort(hits_, {}, [](const Hit& hit) { return std::pair(-hit.score, hit.image_id); });
  std::unordered_set<std::string_view> seen;
  std::vector<Hit> best;
  for (const Hit& hit : hits_) {
    if (best.size() < k_ && (hit.subject.empty() || seen.insert(hit.subject).second))
      best.push_back(hit);
  }
  return hits_ = std::move(best);
}

}  // namespace face::store
