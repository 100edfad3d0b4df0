#include "store/gallery/ranking.h"

#include <algorithm>
#include <unordered_set>

namespace face::store {

void Ranking::offer(const Candidate& candidate) {
  if (!(candidate.high >= floor_)) return;
  // Most are soon outdone, and so make room.
  if (candidates_.size() == candidates_.capacity())
    candidates_.reserve(std::max<size_t>(2 * candidates().size(), 32));
  candidates_.push_back(candidate);
  if (leaders_.empty() && candidates_.size() == k_) choose_leaders();
  raise(candidate);
}

void Ranking::choose_leaders() {
  constexpr size_t largest_league = 128;
  leagues_ = (k_ + largest_league - 1) / largest_league;
  league_size_ = (k_ + leagues_ - 1) / leagues_;
  leaders_.resize(leagues_ * league_size_);
  for (const Candidate& candidate : candidates_) raise(candidate);
}

void Ranking::raise(const Candidate& candidate) {
  if (leaders_.empty() || !(candidate.low > floor_)) return;
  const size_t league = (candidate.subject_hash >> 32) * leagues_ >> 32;
  const std::span members(&leaders_[league * league_size_], league_size_);
  // It takes the place of its own subject's bound, or else of the lowest.
  auto place = std::ranges::find(members, candidate.subject_hash, &Leader::subject_hash);
  if (place == members.end()) place = members.begin();
  if (place->low >= candidate.low) return;
  for (; place + 1 != members.end() && place[1].low < candidate.low; ++place) place[0] = place[1];
  *place = {candidate.low, candidate.subject_hash};

  if (league != weakest_) return;
  const auto lowest_in = [&](size_t other) { return leaders_[other * league_size_].low; };
  for (size_t other = 0; other < leagues_; ++other) {
    if (lowest_in(other) < lowest_in(weakest_)) weakest_ = other;
  }
  floor_ = lowest_in(weakest_);
}

std::span<Candidate> Ranking::candidates() {
  std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.high < floor_; });
  return candidates_;
}

void Ranking::resolve(Candidate& candidate, const std::string& subject, double score) {
  candidate.is_resolved = true;
  if (!(score >= floor_)) return;
  hits_.push_back({subject, candidate.row.image_id, score});
  candidate.low = score;
  raise(candidate);
}

void Ranking::keep_best() {
  candidates_.clear();
  std::ranges::sort(hits_, {}, [](const Hit& hit) { return std::pair(-hit.score, hit.image_id); });
  std::unordered_set<std::string_view> seen;
  std::vector<Hit> best;
  best.reserve(std::min(k_, hits_.size()));
  for (const Hit& hit : hits_) {
    if (best.size() < k_ && (hit.subject.empty() || seen.insert(hit.subject).second))
      best.push_back(hit);
  }
  hits_ = std::move(best);
}

}  // namespace face::store
